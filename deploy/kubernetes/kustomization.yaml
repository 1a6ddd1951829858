# Needs a secret named belay: see docs/getting-started/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - services.yaml
images:
  - name: belay
    newName: belay # The repository that you pushed the image to.
    newTag: 0.1.0
configMapGenerator:
  - name: belay
    files: [belay.yaml]
    options:
      # Belay reloads the file, so a change need not replace the pods.
      disableNameSuffixHash: true
