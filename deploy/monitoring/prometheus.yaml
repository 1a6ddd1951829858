# Create the key with: belay keys create prometheus --role metrics > /etc/prometheus/belay-metrics-key
rule_files: [prometheus-rules.yaml]
scrape_configs:
  - job_name: belay
    authorization: {credentials_file: /etc/prometheus/belay-metrics-key}
    # List each node's admin listener.
    static_configs: [{targets: ["127.0.0.1:8081"]}]
