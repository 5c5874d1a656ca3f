// A small operator: it keeps one Deployment for each Site. It knows nothing of Berth.
import {
  CustomObjectsApi,
  KubeConfig,
  KubernetesObjectApi,
  makeInformer,
  PatchStrategy,
} from "@kubernetes/client-node";

/** Returns the function that stops it. */
export async function startOperator(kubeconfigPath) {
  const config = new KubeConfig();
  config.loadFromFile(kubeconfigPath);
  const objects = KubernetesObjectApi.makeApiClient(config);
  const listSites = () =>
    config
      .makeApiClient(CustomObjectsApi)
      .listClusterCustomObject({ group: "example.com", version: "v1", plural: "sites" });
  const reconcile = (site) =>
    objects.patch(deploymentOf(site), undefined, undefined, "site-operator", true, PatchStrategy.ServerSideApply);

  const sites = makeInformer(config, "/apis/example.com/v1/sites", listSites);
  sites.on("add", reconcile);
  sites.on("update", reconcile);
  await sites.start();
  return () => sites.stop();
}

function deploymentOf({ apiVersion, kind, metadata: { name, namespace, uid }, spec: { image, replicas } }) {
  const labels = { site: name };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace, ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "site", image }] } },
    },
  };
}
