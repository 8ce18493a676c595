import { ExpectedResult, IntegTest, Match } from '@aws-cdk/integ-tests-alpha';
import { App } from 'aws-cdk-lib';
import { OWNER_TAG } from '../../lib/contract/resource-properties';
import { GREETING, createIntegrationStack, READER, RESULT_PARAMETER, WRITER } from './stack';

const app = new App();
const { assertions } = new IntegTest(app, 'Waves', {
  testCases: [createIntegrationStack(app)],
  // The update workflow first deploys the snapshot, which is committed without its assets.
  stackUpdateWorkflow: false,
});

assertions.awsApiCall('ssm', 'GetParameter', { Name: RESULT_PARAMETER }).expect(ExpectedResult.objectLike({ Parameter: { Value: GREETING } }));

for (const StackSetName of [WRITER, READER]) {
  // Expects exactly one instance, although CreateStackInstances targeted the root OU with an account filter.
  assertions.awsApiCall('cloudformation', 'ListStackInstances', { StackSetName }).expect(ExpectedResult.objectLike({
    Summaries: [{ Status: 'CURRENT', StackInstanceStatus: { DetailedStatus: 'SUCCEEDED' }, LastOperationId: Match.stringLikeRegexp('.') }],
  }));
}

assertions.awsApiCall('cloudformation', 'DescribeStackSet', { StackSetName: READER }).expect(ExpectedResult.objectLike({
  StackSet: { Tags: Match.arrayWith([Match.objectLike({ Key: OWNER_TAG, Value: Match.stringLikeRegexp(':stack/OrderedStackSetsInteg/') })]) },
}));

const OperationId = assertions.awsApiCall('cloudformation', 'ListStackSetOperations', { StackSetName: WRITER }, ['Summaries.0.OperationId'])
  .getAttString('Summaries.0.OperationId');
assertions.awsApiCall('cloudformation', 'DescribeStackSetOperation', { StackSetName: WRITER, OperationId }).expect(ExpectedResult.objectLike({
  StackSetOperation: {
    Status: 'SUCCEEDED',
    StatusDetails: { FailedStackInstancesCount: 0, Stages: { StackInstancesDeployment: { SucceededStackInstancesCount: 1 } } },
  },
}));
