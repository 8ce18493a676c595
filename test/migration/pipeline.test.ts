import { App } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { createPipelineStack } from '../../examples/pipeline/pipeline';

test('the example pipeline is started by a successful LZA run, and by no commit', () => {
  const template = Template.fromStack(createPipelineStack(new App()));
  const [pipeline] = Object.keys(template.findResources('AWS::CodePipeline::Pipeline'));
  template.allResourcesProperties('AWS::Events::Rule', {
    EventPattern: { detail: { pipeline: ['AWSAccelerator-Pipeline'], state: ['SUCCEEDED'] } },
    Targets: [Match.objectLike({ Arn: { 'Fn::Join': ['', Match.arrayWith([{ Ref: pipeline }])] } })],
  });
  expect(JSON.stringify(template.toJSON())).toContain('"PollForSourceChanges":false');
});
