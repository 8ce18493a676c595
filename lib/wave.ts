import { CfnResource } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { DeploymentContext } from './private/resources/deployment-context';

/** The stack sets of one `runOrder`. A construct that depends on the wave is deployed after its instances in all stages have finished. */
export class Wave extends Construct {
  /** @internal */
  public static _create(scope: Construct, runOrder: number, deployment: DeploymentContext): Wave {
    return new Wave(scope, runOrder, deployment);
  }

  /** The wave's `runOrder`. */
  public readonly runOrder: number;

  /** The resource of the last stage. */
  private readonly resource: CfnResource;

  private constructor(scope: Construct, runOrder: number, deployment: DeploymentContext) {
    super(scope, `Wave${runOrder}`);
    this.runOrder = runOrder;
    this.resource = deployment.addWaveResources(this, runOrder);
  }

  /**
   * The comma-separated ids of the accounts that failed within `allowedFailures`, in this wave or an earlier one.
   *
   * At most 100 are listed. If the wave runs for more than an hour, the value is `unknown` and the provider's log has the list.
   */
  public get heldBackAccounts(): string {
    return this.resource.getAtt('HeldBackAccounts').toString();
  }

  /** The targeted accounts that were skipped because they are closed or suspended, in the format of `heldBackAccounts`. */
  public get skippedAccounts(): string {
    return this.resource.getAtt('SkippedAccounts').toString();
  }
}
