import { createAssembly, createOrganization, getLoggedValues, HANDLER_ARN, MEMBERS } from './support/probe';

describe('event rules', () => {
  const createRule = (trigger: object) => ({
    Type: 'AWS::Events::Rule',
    Properties: { ...trigger, Targets: [{ Id: 'Probe', Arn: HANDLER_ARN, Input: '{"left":1}' }] },
  });
  const Permission = { Type: 'AWS::Lambda::Permission', Properties: { FunctionName: HANDLER_ARN, SourceArn: { 'Fn::GetAtt': ['Rule', 'Arn'] } } };

  test.each([[{ Permission }, 3], [{}, 0]])('a schedule fires only with a permission (%#)', async (permission, count) => {
    const org = createOrganization();
    await org.deploy(createAssembly({ Rule: createRule({ ScheduleExpression: 'rate(5 minutes)' }), ...permission }));
    expect(getLoggedValues(await org.advance(1000), 'event')).toHaveLength(count);
  });

  test('a pattern matches Organizations events', async () => {
    const org = createOrganization();
    await org.deploy(
      createAssembly({ Rule: createRule({ EventPattern: { source: ['aws.organizations'], detail: { eventName: ['MoveAccount'] } } }), Permission }),
    );
    org.at(10, () => org.closeAccount(MEMBERS[0]));
    org.at(20, () => org.moveAccount(MEMBERS[1], 'Root'));
    expect(getLoggedValues(await org.advance(60), 'event')).toEqual([{ left: 1 }]);
  });
});
