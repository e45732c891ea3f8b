# docs/deployment.md has the steps, and the two secrets that these manifests expect.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: gaitstream
resources: [redis.yaml, ingest.yaml, recognize.yaml, scaling.yaml, gallery.yaml]
images:
  - name: gaitstream
    newName: registry.example.com/gaitstream # Where you pushed the image.
    newTag: 0.1.0
