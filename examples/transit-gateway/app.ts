import { join } from 'node:path';
import { App, CfnParameter, Stack } from 'aws-cdk-lib';
import { Capability, OrderedStackSets, StackSetTemplate } from '../../lib';
import { HubTemplate, ReaderTemplate, RoutesTemplate, SpokeTemplate } from './templates';

const NETWORK_ACCOUNT = 'Network';
const READER_ROLE = 'network-output-reader';

/** The CIDR block of each account's VPC, by account name. */
const SPOKE_CIDRS = { OrdersProd: '10.1.0.0/16', PaymentsProd: '10.2.0.0/16' };

/**
 * Declares three waves: a transit gateway in the network account, an attachment in each spoke account, and their route propagations.
 *
 * Sharing with AWS Organizations must be enabled in Resource Access Manager.
 */
export function createTransitGatewayStack(app: App = new App(), spokeCidrs: Record<string, string> = SPOKE_CIDRS): Stack {
  const stack = new Stack(app, 'TransitGateway');
  const organizationArn = new CfnParameter(stack, 'OrganizationArn', { description: 'The organization to share the gateway with' });
  const stackSets = new OrderedStackSets(stack, 'Network', { outputRoleName: READER_ROLE });
  const accounts = Object.keys(spokeCidrs);

  stackSets.addStackSet({
    name: 'network-reader',
    runOrder: 1,
    template: StackSetTemplate.fromStack(new ReaderTemplate(stack, 'Reader', READER_ROLE, ['network-hub', 'network-spoke'])),
    targets: { accounts: [NETWORK_ACCOUNT, ...accounts] },
    capabilities: [Capability.NAMED_IAM],
    parameters: { ProviderRoleArn: stackSets.role.roleArn },
  });

  const hub = stackSets.addStackSet({
    name: 'network-hub',
    runOrder: 1,
    template: StackSetTemplate.fromStack(new HubTemplate(stack, 'Hub')),
    targets: { accounts: [NETWORK_ACCOUNT] },
    parameters: { OrganizationArn: organizationArn.valueAsString },
  });

  const spoke = stackSets.addStackSet({
    name: 'network-spoke',
    runOrder: 2,
    template: StackSetTemplate.fromStack(new SpokeTemplate(stack, 'Spoke')),
    targets: { accounts },
    // AWS requires a stack set value for `Cidr`, even if every account overrides it.
    parameters: { TransitGatewayId: hub.output('TransitGatewayId', { account: NETWORK_ACCOUNT }), Cidr: '10.0.0.0/16' },
    parameterOverrides: accounts.map((account) => ({ targets: { accounts: [account] }, parameters: { Cidr: spokeCidrs[account] } })),
  });

  const attachments = Object.fromEntries(accounts.map((account) => [account.replace(/[^a-z0-9]/gi, ''), spoke.output('AttachmentId', { account })]));
  stackSets.addStackSet({
    name: 'network-routes',
    runOrder: 3,
    template: StackSetTemplate.fromStack(new RoutesTemplate(stack, 'Routes', Object.keys(attachments))),
    targets: { accounts: [NETWORK_ACCOUNT] },
    parameters: { RouteTableId: hub.output('RouteTableId', { account: NETWORK_ACCOUNT }), ...attachments },
  });
  return stack;
}

if (require.main === module) {
  const app = new App({ outdir: process.env.CDK_OUTDIR ?? join(__dirname, 'cdk.out') });
  createTransitGatewayStack(app);
  app.synth();
}
