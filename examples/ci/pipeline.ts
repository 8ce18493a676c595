import { App, aws_codebuild as codebuild, aws_iam as iam, pipelines, Stack, StackProps, Stage } from 'aws-cdk-lib';
import { createStagedStack } from './baseline';

export interface CdkPipelineProps extends StackProps {
  /** The repository of this app, as `owner/name`. */
  readonly repository: string;
  readonly connectionArn: string;
}

/** On each commit to `main`, prints the plan, waits for a person to accept it, and deploys. */
export function createCdkPipelineStack(app: App, props: CdkPipelineProps): Stack {
  const stack = new Stack(app, 'BaselinePipeline', props);
  const source = pipelines.CodePipelineSource.connection(props.repository, 'main', { connectionArn: props.connectionArn });
  const synth = new pipelines.ShellStep('Synth', { input: source, commands: ['npm ci', 'npx cdk synth'] });
  const pipeline = new pipelines.CodePipeline(stack, 'Pipeline', {
    synth,
    codeBuildDefaults: { partialBuildSpec: codebuild.BuildSpec.fromObject({ phases: { install: { 'runtime-versions': { nodejs: 26 } } } }) },
  });

  const plan = new pipelines.CodeBuildStep('Plan', {
    input: source,
    additionalInputs: { assembly: synth },
    commands: ['npm ci', 'npx ordered-stacksets plan assembly --stack Baseline'],
    rolePolicyStatements: [new iam.PolicyStatement({
      actions: ['sts:AssumeRole'],
      resources: [stack.formatArn({ service: 'iam', region: '', resource: 'role', resourceName: 'cdk-*-lookup-role-*' })],
    })],
  });
  const stage = new Stage(stack, 'Organization', { env: props.env });
  createStagedStack(stage);
  pipeline.addStage(stage, { pre: pipelines.Step.sequence([plan, new pipelines.ManualApprovalStep('AcceptPlan')]) });
  return stack;
}
