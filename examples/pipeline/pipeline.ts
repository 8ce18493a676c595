import {
  App, aws_codebuild as codebuild, aws_codecommit as codecommit, aws_codepipeline as codepipeline, aws_codepipeline_actions as actions,
  aws_events as events, aws_events_targets as targets, aws_iam as iam, Duration, Stack, StackProps,
} from 'aws-cdk-lib';

const LZA_PIPELINE = 'AWSAccelerator-Pipeline';
const CONFIG_REPOSITORY = 'aws-accelerator-config';
/** The directory of this app in `CONFIG_REPOSITORY`. */
const APP_DIRECTORY = 'stacksets';

/**
 * Deploys the stack sets each time LZA's pipeline has succeeded.
 *
 * This is a separate pipeline, because an LZA upgrade would remove a stage that was added to LZA's pipeline.
 */
export function createPipelineStack(app: App, props?: StackProps): Stack {
  const stack = new Stack(app, 'StackSetsPipeline', props);

  const project = new codebuild.PipelineProject(stack, 'Deploy', {
    environment: { buildImage: codebuild.LinuxBuildImage.STANDARD_7_0 },
    timeout: Duration.hours(8),
    buildSpec: codebuild.BuildSpec.fromObject({
      version: '0.2',
      phases: {
        install: { 'runtime-versions': { nodejs: 26 } },
        build: { commands: [`cd ${APP_DIRECTORY}`, 'npm ci', 'npx cdk deploy StackSets --context configDirectory=.. --require-approval never'] },
      },
    }),
  });
  project.addToRolePolicy(new iam.PolicyStatement({
    actions: ['sts:AssumeRole'],
    resources: ['deploy', 'file-publishing', 'lookup'].map((purpose) => stack.formatArn({
      service: 'iam', region: '', resource: 'role', resourceName: `cdk-${stack.synthesizer.bootstrapQualifier}-${purpose}-role-${stack.account}-${stack.region}`,
    })),
  }));

  const config = new codepipeline.Artifact('Config');
  const source = new actions.CodeCommitSourceAction({
    actionName: 'Configuration',
    repository: codecommit.Repository.fromRepositoryName(stack, 'Repository', CONFIG_REPOSITORY),
    branch: 'main',
    output: config,
    // LZA must process each commit first, because it creates the new accounts and their roles.
    trigger: actions.CodeCommitTrigger.NONE,
  });
  const pipeline = new codepipeline.Pipeline(stack, 'Pipeline', {
    pipelineType: codepipeline.PipelineType.V2,
    crossAccountKeys: false,
    stages: [
      { stageName: 'Source', actions: [source] },
      { stageName: 'StackSets', actions: [new actions.CodeBuildAction({ actionName: 'Deploy', project, input: config })] },
    ],
  });

  new events.Rule(stack, 'AfterLza', {
    eventPattern: {
      source: ['aws.codepipeline'],
      detailType: ['CodePipeline Pipeline Execution State Change'],
      detail: { pipeline: [LZA_PIPELINE], state: ['SUCCEEDED'] },
    },
    targets: [new targets.CodePipeline(pipeline)],
  });
  return stack;
}
