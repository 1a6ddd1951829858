# Two nodes on one PostgreSQL. docs/getting-started/install.md shows how to create the .env file.
name: belay

x-node: &node
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  working_dir: /etc/belay
  volumes:
    # Mounts the directory, because a file mount would miss an editor's atomic replacement.
    - ./config:/etc/belay:ro
  env_file: .env
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 512m
  restart: unless-stopped
  # Shutdown drains requests, then in-flight attempts. Increase this if a destination's timeout exceeds 30s.
  stop_grace_period: 60s
  healthcheck:
    test:
      - CMD
      - bash
      - -c
      - exec 3<>/dev/tcp/127.0.0.1/8081 && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 && head -1 <&3 | grep -q ' 200 '
    interval: 10s
    timeout: 3s
  depends_on:
    postgres:
      condition: service_healthy

services:
  one:
    <<: *node
    ports: ["8080:8080", "127.0.0.1:8081:8081"]

  two:
    <<: *node
    ports: ["8090:8080", "127.0.0.1:8091:8081"]

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: belay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put it in .env, as docs/getting-started/install.md shows}
    volumes:
      - postgres:/var/lib/postgresql
    restart: unless-stopped
    healthcheck:
      # Uses TCP, because the image's temporary initialization server listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, belay]
      interval: 2s
      retries: 30

volumes:
  postgres:
