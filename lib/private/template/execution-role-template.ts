const TEMPLATE = {
  Description: 'The role through which self-managed stack sets deploy to this account',
  Parameters: {
    AdministrationRoleArn: { Type: 'String' },
    ExecutionRoleName: { Type: 'String' },
    ManagedPolicyArns: { Type: 'CommaDelimitedList' },
  },
  Resources: {
    ExecutionRole: {
      Type: 'AWS::IAM::Role',
      Properties: {
        RoleName: { Ref: 'ExecutionRoleName' },
        ManagedPolicyArns: { Ref: 'ManagedPolicyArns' },
        AssumeRolePolicyDocument: {
          Version: '2012-10-17',
          Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { AWS: { Ref: 'AdministrationRoleArn' } } }],
        },
      },
    },
  },
};

/** The template of `OrderedStackSets.addExecutionRole`. Any change to this text, including its indentation, updates every deployed instance. */
export const EXECUTION_ROLE_TEMPLATE_BODY = JSON.stringify(TEMPLATE, undefined, 1);
