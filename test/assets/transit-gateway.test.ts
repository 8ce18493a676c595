import { createTransitGatewayStack } from '../../examples/transit-gateway/app';
import { ASSUMED_VALUE, SimulatedOrganization } from '../../simulator';
import { deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart, getAccountId, listInstanceAccounts } from '../support/fixtures';

const parameters = { OrganizationArn: `arn:aws:organizations::${getAccountId(0)}:organization/o-simulated0` };

test('the transit gateway example passes ids from wave to wave, and follows its list of spokes', async () => {
  const accounts = ['Management', 'Network', 'OrdersProd', 'PaymentsProd', 'Search'].map((name, index) => ({ id: getAccountId(index), name }));
  const org = new SimulatedOrganization({ accounts, instanceSeconds: () => 10 });
  const findStack = (stackSet, account) => org.stacks().find((stack) => stack.stackSet === stackSet && stack.account === getAccountId(account))!;
  const getParameters = (stackSet, account) => org.instances().find(({ stackId }) => stackId === findStack(stackSet, account).stackId)!.parameters;
  // The simulator names a resource after its stack, whose name ends in a unique id.
  const getResourceName = (stackSet, account, logicalId) => `${findStack(stackSet, account).stackId.split('/')[1]}-${logicalId}-${ASSUMED_VALUE}`;

  const run = await deployAndExpectSuccess(org, createTransitGatewayStack(), { parameters });
  expectFinishedBeforeStart(run, 'network-hub', 'network-spoke');
  expectFinishedBeforeStart(run, 'network-spoke', 'network-routes');
  expect(getParameters('network-spoke', 3)).toEqual({ TransitGatewayId: getResourceName('network-hub', 1, 'Gateway'), Cidr: '10.2.0.0/16' });
  expect(getParameters('network-routes', 1)).toEqual({
    RouteTableId: getResourceName('network-hub', 1, 'RouteTable'),
    OrdersProd: getResourceName('network-spoke', 2, 'Attachment'),
    PaymentsProd: getResourceName('network-spoke', 3, 'Attachment'),
  });

  const [reader] = Object.values<any>(JSON.parse(findStack('network-reader', 1).template).Resources);
  expect(reader.Properties.AssumeRolePolicyDocument.Statement.map(({ Principal }) => Principal)).toEqual([{ AWS: { Ref: 'ProviderRoleArn' } }]);
  expect(reader.Properties.Policies[0].PolicyDocument.Statement.map(({ Action }) => Action)).toEqual(['cloudformation:DescribeStacks']);
  expect(findStack('network-hub', 1).stackId).toContain(':stack/StackSet-network-hub-');

  const swapRun = await deployAndExpectSuccess(org, createTransitGatewayStack(undefined, { OrdersProd: '10.1.0.0/16', Search: '10.3.0.0/16' }));
  expect(listInstanceAccounts(org, 'network-spoke')).toEqual([getAccountId(2), getAccountId(4)]);
  expect(Object.keys(getParameters('network-routes', 1)).sort()).toEqual(['OrdersProd', 'RouteTableId', 'Search']);
  // An attachment cannot be deleted while it is in a route table.
  expectFinishedBeforeStart({ attempts: swapRun.attempts.filter(({ action }) => action !== 'CREATE') }, 'network-routes', 'network-spoke');

  const destroyed = await destroyAndExpectSuccess(org, 'TransitGateway');
  expectFinishedBeforeStart(destroyed, 'network-routes', 'network-spoke');
  expectFinishedBeforeStart(destroyed, 'network-spoke', 'network-hub');
});
