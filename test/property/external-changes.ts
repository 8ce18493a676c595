import type { InstanceSummary, SimulatedOrganization } from '../../simulator';
import { getAccountId } from '../support/fixtures';
import type { RunState } from './run-state';

/** Changes accounts and stack sets outside the provider, and records each change in `state`. */
export class ExternalChanges {
  /** The OU of each account before its last change. */
  private readonly previousOuPaths = new Map<string, string>();

  constructor(
    private readonly org: SimulatedOrganization,
    private readonly state: RunState,
    private readonly scenario: object,
    private readonly trace?: (line: string) => void,
  ) {}

  /** Does nothing if the change is impossible or has no effect. `deploymentCount` makes the id of a joining account unique. */
  changeAccount({ kind, account: accountIndex, ouPath }, deploymentCount: number): void {
    const { org, state } = this;
    const account = getAccountId(kind === 'join' ? 10 + state.memberships.length + 10 * deploymentCount : accountIndex);
    const member = state.currentMembership[account];
    if (kind === 'return') return this.returnAccount(account, accountIndex);
    // A configuration that names an account can be deployed for the first time only while the account exists.
    const mustExist = kind === 'leave' && JSON.stringify(this.scenario).match(/ccounts":\[[^\]]*/g)?.some((list) => list.includes(accountIndex));
    const isPossible = kind === 'reopen' ? member?.closed : (kind === 'join') !== Boolean(member) && !member?.closed && member?.ouPath !== ouPath;
    if (!isPossible || mustExist) return;
    if (member) this.previousOuPaths.set(account, member.ouPath);
    this.trace?.(`${org.now.toFixed(1)} ${kind} ${account} ${ouPath ?? ''}`);
    const membership = { ...state.currentMembership, [account]: kind === 'close' ? { ...member, closed: true } : { ouPath: ouPath ?? member.ouPath } };
    if (kind === 'leave') delete membership[account];
    state.deletions.recordAccountChange(account, org.now);
    state.memberships = [...state.memberships, membership];
    if (kind === 'join') org.addAccount({ id: account, name: `Joined${account}`, organizationalUnit: ouPath });
    if (kind === 'move') org.moveAccount(account, ouPath);
    if (kind === 'close') org.closeAccount(account);
    if (kind === 'reopen') org.reopenAccount(account);
    if (kind === 'leave') org.removeAccount(account);
  }

  /** Moves an account back to its previous OU, or adds it to the organization again. */
  private returnAccount(account: string, accountIndex: number): void {
    const { org, state } = this;
    const ouPath = this.previousOuPaths.get(account);
    if (!ouPath) return;
    if (state.currentMembership[account]) return this.changeAccount({ kind: 'move', account: accountIndex, ouPath }, 0);
    this.trace?.(`${org.now.toFixed(1)} return ${account} ${ouPath}`);
    state.memberships = [...state.memberships, { ...state.currentMembership, [account]: { ouPath } }];
    org.addAccount({ id: account, name: `Account${accountIndex}`, organizationalUnit: ouPath });
  }

  /** Returns an instance of `stackSetName`, if that stack set is in the deployed configuration. */
  findManagedInstance(stackSetName: string): InstanceSummary | undefined {
    return this.org.instances().find(({ stackSet }) => stackSet === stackSetName && this.state.deployedConfiguration![stackSet]);
  }

  startOperation(stackSetName: string): void {
    if (!this.findManagedInstance(stackSetName)) return;
    this.state.externallyModifiedSets.add(stackSetName);
    this.tryChange(() => this.state.externalOperationIds.push(this.org.startForeignOperation(stackSetName)));
  }

  /** A drift detection changes no stack, so a converged stack set stays converged. */
  startDriftDetection(stackSetName: string): void {
    if (this.findManagedInstance(stackSetName)) this.state.externalOperationIds.push(this.org.startDriftDetection(stackSetName));
  }

  deleteStackSet(stackSetName: string): boolean {
    return this.tryChange(() => this.org.deleteStackSet(stackSetName));
  }

  deleteInstance({ stackSet, account, region }: InstanceSummary): boolean {
    return this.tryChange(() => this.org.deleteStackInstance(stackSet, account, region));
  }

  /** Returns false if the simulator rejects `change` because an operation is running. */
  private tryChange(change: () => unknown): boolean {
    try {
      change();
    } catch (error: any) {
      if (!/operation/i.test(error.message)) throw error;
      return false;
    }
    this.trace?.(`external change: ${change}`);
    this.state.isConverged = false;
    return true;
  }
}
