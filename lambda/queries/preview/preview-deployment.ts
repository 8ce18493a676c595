import { ROOT_OU } from '../../../lib/contract/identifiers';
import { readOrganization } from '../../aws/organizations';
import { StackContext } from '../../controller/job-context';
import { Organization } from '../../model/organization';
import { isActivePlan } from '../../model/records/plan';
import { StateSnapshot } from '../../model/records/state-snapshot';
import { describePendingDeletions, describePendingRemovals, listPendingKeys, planStoredRemovals } from '../outstanding-removals';
import { previewPlans } from './plan-preview';
import { PreviewContext } from './preview-context';
import { previewRemovals } from './removal-preview';
import { previewRollout } from './rollout-preview';
import { DeploymentPreview, InstanceChange, listStackSetPreviews, TemplateUpdate, WavePreview } from './types';
import { previewWaves } from './wave-preview';

/**
 * Returns what `update` would do to the stack sets of `stack`, assuming that every operation succeeds. Makes only read calls.
 * `snapshot` is the stack's current state. The checks, plan transitions and planners are those that a deployment runs.
 */
export async function previewDeployment(stack: StackContext, snapshot: StateSnapshot, update: TemplateUpdate): Promise<DeploymentPreview> {
  const context = new PreviewContext(stack, snapshot, update);
  const { errors, warnings, confirmationTokens } = context;
  const storedRemovals = planStoredRemovals(snapshot);
  const pendingRemovals = describePendingRemovals(storedRemovals);
  const preview = { errors, warnings, confirmationTokens, waves: [], rollouts: [], pendingDeletions: [], pendingRemovals };
  const plans = await previewPlans(context);
  if (errors.length > confirmationTokens.length) return preview;

  const waves: WavePreview[] = [];
  for (const plan of plans) waves.push(...await previewWaves(context, plan, plans.map(({ record }) => record)));
  waves.push(...await previewRemovals(context, plans));
  if (errors.length > confirmationTokens.length) return preview;

  const rollouts = plans.flatMap((plan) => previewRollout(context, plan, waves) ?? []);
  const changes = listStackSetPreviews({ waves }).flatMap(({ instances }) => instances);
  if (changes.length > 0) await addOuPaths(stack, changes, (plans.find(({ runsAllWaves }) => runsAllWaves) ?? plans[0]).organization.snapshot);
  const pendingDeletions = plans.flatMap(({ record, organization, runsAllWaves }) => (
    isActivePlan(record) ? describePendingDeletions(record, listPendingKeys(record, runsAllWaves ? [] : storedRemovals), organization) : []
  ));
  return { ...preview, waves, rollouts, pendingDeletions };
}

/** Sets `organizationalUnit` in each of `changes`. Reads the OU tree if the targets did not need it. */
async function addOuPaths({ clients }: StackContext, changes: InstanceChange[], organization: Organization): Promise<void> {
  if (!organization.rootId) return;
  const hasOuTree = organization.accounts.some(({ parentId }) => parentId);
  const { accounts, organizationalUnits } = hasOuTree ? organization : await readOrganization(clients.organizations, { includeOuTree: true });
  const pathsByOuId = new Map(organizationalUnits.map(({ id, path }) => [id, path]));
  const pathsByAccountId = new Map(accounts.map(({ id, parentId }) => [id, pathsByOuId.get(parentId!) ?? ROOT_OU]));
  for (const change of changes) change.organizationalUnit = pathsByAccountId.get(change.account);
}
