import { StackSetCallOptions } from '../../../lib/contract/resource-properties';
import { StackContext } from '../../controller/job-context';
import { readCurrentInventory } from '../../controller/observe';
import { StackSetView } from '../../controller/stack-set-view';
import { InstanceKey } from '../../model/instance-key';
import { OrganizationIndex } from '../../model/organization';
import { AdoptionScan } from '../../model/records/adoption-scan';
import { StateSnapshot } from '../../model/records/state-snapshot';
import { AdoptionLoss } from '../../planner/adoption-losses';
import { getInstanceLocation } from '../instance-location';
import { createStackSetView } from '../provider';
import { StackSetWork } from './stack-set-work';
import { InstanceChange, PreviewDiagnostics, TemplateUpdate } from './types';

/** The state that the steps of one preview share. It reads each stack set from AWS at most once. */
export class PreviewContext implements PreviewDiagnostics {
  public readonly errors: string[] = [];
  public readonly warnings: string[] = [];
  public readonly confirmationTokens: string[] = [];
  public readonly adoptionLosses: AdoptionLoss[] = [];
  /** What the preflight checks have read, by stack set name. */
  public readonly scans = new Map<string, AdoptionScan>();
  /** By the name of a stack set whose wave would run and whose targets are known. */
  public readonly workByStackSet = new Map<string, StackSetWork>();
  private readonly viewsByName = new Map<string, Promise<StackSetView>>();

  constructor(public readonly stack: StackContext, public readonly snapshot: StateSnapshot, public readonly update: TemplateUpdate) {}

  /** Returns a view of the stack set `callOptions` with its live definition and a current inventory. */
  public getView(callOptions: StackSetCallOptions, organization: OrganizationIndex): Promise<StackSetView> {
    return this.viewsByName.getOrInsertComputed(callOptions.name, async () => {
      const view = createStackSetView(this.stack, this.snapshot, callOptions, organization);
      const live = await view.describeStackSet();
      if (!live || live.id !== view.record.stackSetId) view.resetInventory();
      if (!live) return view;
      const scanned = this.scans.get(callOptions.name)?.record;
      if (scanned?.stackSetId === live.id) view.record.inventory = scanned.inventory;
      if (!await readCurrentInventory(view)) {
        this.warnings.push(`An operation is running on stack set ${callOptions.name}. A deployment waits for it, and it may change what there is to do.`);
      }
      return view;
    });
  }

  public listViews(): Promise<StackSetView[]> {
    return Promise.all(this.viewsByName.values());
  }
}

export function createInstanceChange(action: InstanceChange['action'], key: InstanceKey, reason: string, organization: OrganizationIndex): InstanceChange {
  return { action, ...getInstanceLocation(key, organization), reason };
}
