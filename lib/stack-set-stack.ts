import { Aws, cx_api as cxapi, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { throwIfAny } from './contract/synth-error-codes';
import { validateExtensibleKeys } from './private/model/validation/option-keys';
import { addBoundaryGuard } from './private/template/stack-boundary';
import { TemplateSynthesizer } from './private/template/template-synthesizer';

/** Properties of `StackSetStack`. */
export interface StackSetStackProps {
  /**
   * The template's description.
   *
   * @default - none
   */
  readonly description?: string;
}

/**
 * A stack set's template, written in CDK. Pass it to `StackSetTemplate.fromStack`.
 *
 * The CDK CLI does not deploy it, and the target accounts need no bootstrapping.
 * Pass values to it with a `CfnParameter`, and return values from it with a `CfnOutput`.
 */
export class StackSetStack extends Stack {
  constructor(scope: Construct, id: string, props: StackSetStackProps = {}) {
    super(scope, id, {
      description: props.description,
      // Without this, the stack would inherit the account and region of its stage.
      env: { account: Aws.ACCOUNT_ID, region: Aws.REGION },
      // The analytics resource would update every instance with each CDK release.
      analyticsReporting: false,
      synthesizer: new TemplateSynthesizer(),
    });
    throwIfAny([...validateExtensibleKeys(props, { description: true })]);
    addBoundaryGuard(this);
  }

  /** Whether assets must be bundled. True if the CDK CLI has selected any stack, because it never selects a `StackSetStack`. */
  public get bundlingRequired(): boolean {
    return this.node.tryGetContext(cxapi.BUNDLING_STACKS)?.length !== 0;
  }
}
