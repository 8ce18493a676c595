import { App, aws_ssm as ssm, Stack } from 'aws-cdk-lib';
import { Capability, OrderedStackSets, StackSetTemplate } from '../../lib';

/** The SSM parameter that holds the id of the member account to test in, so that the snapshot contains no account id. */
export const ACCOUNT_PARAMETER = '/ordered-stacksets-integ/account';
/** The SSM parameter that receives the value that wave 1 wrote and wave 2 read. */
export const RESULT_PARAMETER = '/ordered-stacksets-integ/result';

export const WRITER = 'ordered-stacksets-integ-writer';
export const READER = 'ordered-stacksets-integ-reader';
export const GREETING = 'written in wave 1';

const MEMBER_PARAMETER = '/ordered-stacksets-integ/greeting';
const OUTPUT_ROLE = 'ordered-stacksets-integ-output-reader';

const WRITER_TEMPLATE = `
Parameters:
  Greeting: { Type: String }
  ProviderRoleArn: { Type: String }
Resources:
  Written:
    Type: AWS::SSM::Parameter
    Properties: { Name: ${MEMBER_PARAMETER}, Type: String, Value: !Ref Greeting }
  OutputReader:
    Type: AWS::IAM::Role
    Properties:
      RoleName: ${OUTPUT_ROLE}
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Action: "sts:AssumeRole", Principal: { AWS: !Ref ProviderRoleArn } }]
      Policies:
        - PolicyName: ReadOutputs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: cloudformation:DescribeStacks
                Resource: !Sub arn:\${AWS::Partition}:cloudformation:\${AWS::Region}:\${AWS::AccountId}:stack/StackSet-${READER}-*
`;

const READER_TEMPLATE = `
Parameters:
  Greeting: { Type: "AWS::SSM::Parameter::Value<String>", Default: ${MEMBER_PARAMETER} }
Resources:
  Nothing: { Type: "AWS::CloudFormation::WaitConditionHandle" }
Outputs:
  Greeting: { Value: !Ref Greeting }
`;

/** Creates a stack with two waves in one member account. The context value `firstWaveOnly` omits wave 2. */
export function createIntegrationStack(app: App): Stack {
  const stack = new Stack(app, 'OrderedStackSetsInteg');
  const account = ssm.StringParameter.valueForStringParameter(stack, ACCOUNT_PARAMETER);
  const sets = new OrderedStackSets(stack, 'Sets', { targets: { accounts: [account] } });

  sets.addStackSet({
    name: WRITER,
    template: StackSetTemplate.fromString(WRITER_TEMPLATE),
    capabilities: [Capability.NAMED_IAM],
    parameters: { Greeting: GREETING, ProviderRoleArn: sets.role.roleArn },
  });
  if (app.node.tryGetContext('firstWaveOnly')) return stack;

  const reader = sets.addStackSet({ name: READER, runOrder: 2, template: StackSetTemplate.fromString(READER_TEMPLATE) });
  new ssm.StringParameter(stack, 'Result', { parameterName: RESULT_PARAMETER, stringValue: reader.output('Greeting', { account, roleName: OUTPUT_ROLE }) });
  return stack;
}
