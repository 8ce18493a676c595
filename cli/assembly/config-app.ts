// The only module of the command that imports aws-cdk-lib. It is loaded only for a configuration directory.
import { App, AppProps, Environment, Stack } from 'aws-cdk-lib';
import { LzaStackSets, LzaStackSetsProps } from '../../lib';

export function synthesizeApp(appProps: AppProps, stackName: string, env: Environment, constructId: string, props: LzaStackSetsProps): void {
  const app = new App({ ...appProps, autoSynth: false, stackTraces: false, treeMetadata: false });
  new LzaStackSets(new Stack(app, stackName, { env }), constructId, props);
  app.synth();
}
