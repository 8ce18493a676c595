import { computeHash } from '../../lib/contract/hash';
import { StackSetCallOptions } from '../../lib/contract/resource-properties';
import { StackSetReader } from '../aws/stack-set-reader';
import { computeObservedHash, getOwnerStackId, LiveStackSet } from '../model/definition';
import { OrganizationIndex } from '../model/organization';
import { RunState } from '../model/records/run-state';
import { StackSetRecord } from '../model/records/stack-set';
import { RetainedStackIds } from '../model/retained-stack';
import { TargetingContext } from '../planner/operation-targets';
import { Redactor } from '../reporting/redactor';
import { StackContext } from './job-context';

/** Read access to one stack set. It caches what it reads in `record`, and never stores that record. */
export class StackSetView {
  public readonly api: StackSetReader;
  /** The prefix of the ids of this stack's operations, which distinguishes them from external operations. */
  public readonly operationIdPrefix: string;
  public readonly redactor: Redactor;
  /** The result of the last `describeStackSet` in this invocation. */
  public live?: LiveStackSet;
  /** Read from the state store in the first iteration of an invocation in which a desired instance has no stack. */
  public retainedStackIds?: RetainedStackIds;

  constructor(
    public readonly stack: StackContext,
    public readonly callOptions: StackSetCallOptions,
    public readonly organization: OrganizationIndex,
    public readonly record: StackSetRecord,
  ) {
    this.api = new StackSetReader(stack.clients.cloudFormation, callOptions);
    this.operationIdPrefix = `ordered-${computeHash(stack.stackId).slice(0, 8)}-`;
    this.redactor = new Redactor(record, stack.stackId, stack.encryption);
  }

  public get run(): RunState {
    return this.record.run;
  }

  public get targeting(): TargetingContext {
    const rootId = this.callOptions.permissionModel === 'SERVICE_MANAGED' ? this.organization.snapshot.rootId : undefined;
    return { inventory: this.record.inventory, rootId, targetRootOu: this.run.targeting.targetRootOu };
  }

  public isOwned(live: LiveStackSet): boolean {
    return getOwnerStackId(live) === this.stack.stackId;
  }

  /** Reads the encryption key if the redactor needs it. */
  public async prepareRedactor(): Promise<void> {
    if (this.redactor.lacksCipher) await this.stack.encryption.loadCipherIfReadable();
  }

  public async describeStackSet(): Promise<LiveStackSet | undefined> {
    const { record } = this;
    await this.prepareRedactor();
    const live = await this.api.describeStackSet();
    this.live = live;
    if (live) this.redactor.updateFromStackSet(live);
    if (live && live.id === record.stackSetId && record.appliedDefinition && !record.appliedDefinition.observedHash) {
      record.appliedDefinition = { ...record.appliedDefinition, observedHash: computeObservedHash(live) };
    }
    return live;
  }

  /** Clears the state of a stack set that was deleted, or replaced by another with the same name. */
  public resetInventory(): void {
    Object.assign(this.record, { stackSetId: undefined, appliedDefinition: undefined, inventory: new Map(), partialListing: undefined });
    this.record.adoptedSecrets = undefined;
    this.invalidateInventory();
  }

  /** Makes the next `observeStackSet` list the operations and the instances again. */
  public invalidateInventory(): void {
    this.record.externalOperationsHash = undefined;
    this.run.observation.externalOperationsChecked = false;
    this.run.observation.inventoryRefreshed = false;
  }

  /** Called between the calls of a long read. A view outside a job has no time limit. */
  public async yieldIfTimeExpired(): Promise<void> {}
}
