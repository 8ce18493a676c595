import { aws_ec2 as ec2, aws_iam as iam, aws_ram as ram, CfnOutput, CfnParameter, Fn } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { StackSetStack } from '../../lib';

const AVAILABILITY_ZONE_COUNT = 2;

/** A role that can read the outputs of this example's stacks, and nothing else. */
export class ReaderTemplate extends StackSetStack {
  constructor(scope: Construct, id: string, roleName: string, stackSetNames: string[]) {
    super(scope, id);
    const stacks = stackSetNames.map((name) => this.formatArn({ service: 'cloudformation', resource: 'stack', resourceName: `StackSet-${name}-*` }));
    new iam.Role(this, 'Reader', {
      roleName,
      assumedBy: new iam.ArnPrincipal(new CfnParameter(this, 'ProviderRoleArn').valueAsString),
      inlinePolicies: {
        ReadOutputs: new iam.PolicyDocument({ statements: [new iam.PolicyStatement({ actions: ['cloudformation:DescribeStacks'], resources: stacks })] }),
      },
    });
  }
}

/** The transit gateway, shared with the organization. Any account may attach, but its attachment has no routes until `RoutesTemplate` adds them. */
export class HubTemplate extends StackSetStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const gateway = new ec2.CfnTransitGateway(this, 'Gateway', {
      autoAcceptSharedAttachments: 'enable',
      defaultRouteTableAssociation: 'disable',
      defaultRouteTablePropagation: 'disable',
    });
    const routeTable = new ec2.CfnTransitGatewayRouteTable(this, 'RouteTable', { transitGatewayId: gateway.ref });
    new ram.CfnResourceShare(this, 'Share', {
      name: 'transit-gateway',
      allowExternalPrincipals: false,
      principals: [new CfnParameter(this, 'OrganizationArn').valueAsString],
      resourceArns: [this.formatArn({ service: 'ec2', resource: 'transit-gateway', resourceName: gateway.ref })],
    });
    new CfnOutput(this, 'TransitGatewayId', { value: gateway.ref });
    new CfnOutput(this, 'RouteTableId', { value: routeTable.ref });
  }
}

/** A VPC that is attached to the gateway, and routes 10.0.0.0/8 to it. */
export class SpokeTemplate extends StackSetStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const transitGatewayId = new CfnParameter(this, 'TransitGatewayId').valueAsString;
    const cidrBlock = new CfnParameter(this, 'Cidr').valueAsString;
    const vpcId = new ec2.CfnVPC(this, 'Vpc', { cidrBlock }).ref;
    const routeTableId = new ec2.CfnRouteTable(this, 'RouteTable', { vpcId }).ref;

    const subnetIds = Array.from({ length: AVAILABILITY_ZONE_COUNT }, (_, zone) => {
      const subnetId = new ec2.CfnSubnet(this, `Subnet${zone}`, {
        vpcId,
        availabilityZone: Fn.select(zone, Fn.getAzs()),
        cidrBlock: Fn.select(zone, Fn.cidr(cidrBlock, AVAILABILITY_ZONE_COUNT, '8')),
      }).ref;
      new ec2.CfnSubnetRouteTableAssociation(this, `Routing${zone}`, { subnetId, routeTableId });
      return subnetId;
    });
    const attachment = new ec2.CfnTransitGatewayVpcAttachment(this, 'Attachment', { transitGatewayId, vpcId, subnetIds });
    new ec2.CfnRoute(this, 'ToGateway', { routeTableId, destinationCidrBlock: '10.0.0.0/8', transitGatewayId }).node.addDependency(attachment);
    new CfnOutput(this, 'AttachmentId', { value: attachment.ref });
  }
}

/** Associates attachments with the gateway's route table and propagates their routes. Each of `attachmentParameters` holds one attachment id. */
export class RoutesTemplate extends StackSetStack {
  constructor(scope: Construct, id: string, attachmentParameters: string[]) {
    super(scope, id);
    const transitGatewayRouteTableId = new CfnParameter(this, 'RouteTableId').valueAsString;
    for (const name of attachmentParameters) {
      const props = { transitGatewayRouteTableId, transitGatewayAttachmentId: new CfnParameter(this, name).valueAsString };
      new ec2.CfnTransitGatewayRouteTableAssociation(this, `${name}Association`, props);
      new ec2.CfnTransitGatewayRouteTablePropagation(this, `${name}Propagation`, props);
    }
  }
}
