// The workflows of the plan resource.

import { readNativeResources } from '../aws/native-resources';
import { readOrganizationForPlans } from '../aws/organizations';
import { JobContext, Workflow } from '../controller/job-context';
import { runPreflight } from '../controller/preflight';
import { commitUndoLogs } from '../controller/undo-log';
import { formatProviderError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { JobResult } from '../model/records/job';
import { getPlanAttributes, isActivePlan, isDeployedRevision } from '../model/records/plan';
import { getPropertiesRevision, ResourceRequest } from '../model/request';
import { parseCommonProperties, parsePlanProperties } from '../model/request-schema';
import { CommonSpec, getRevision } from '../model/specs';
import { TIMEOUT_WITHOUT_HANDLE_MS } from '../model/wait-handle';
import { buildDeactivatedPlan, buildRolledBackPlan, listRecordsToCommitBeforeDeployment } from '../planner/plan-transitions';
import { resolveSelectors } from '../planner/selector-resolution';
import { joinWithinLimit } from '../reporting/text-limits';
import { loadSnapshot, replacePlan } from '../store/plan-store';
import { getOrganizationRecordId } from '../store/schema/record-kinds';
import { reportPendingDeletions } from './steps/failure-reporting';
import { prepareEncryption } from './steps/prepare-encryption';

/** The workflow of the cleanup resource, which precedes the plan resource in every deployment that changes the revision. */
export function beginDeployment({ ResourceProperties: properties }: ResourceRequest): Workflow {
  async function run(job: JobContext): Promise<JobResult> {
    const { planId } = parseCommonProperties(properties);
    await awaitAllOrThrow([job.store.putRecord('attemptedRevision', planId, getPropertiesRevision(properties)), prepareEncryption(job)]);
    return {};
  }
  return { run };
}

/** Runs the preflight checks, and stores the new spec and the organization snapshot that its waves use. */
export function deployPlan(request: ResourceRequest): Workflow {
  const spec = parsePlanProperties(request.ResourceProperties);
  const revision = getRevision(spec);

  async function run(job: JobContext): Promise<JobResult> {
    const { store, clients, stackId } = job;
    // The plan resource has no wait condition, so its reads must end within the hour of a custom resource.
    job.record.timeoutMs = TIMEOUT_WITHOUT_HANDLE_MS;
    const snapshot = await loadSnapshot(store);
    const replaced = snapshot.plans.find(({ id }) => id === spec.planId);
    // No wave follows an Update that keeps the revision, so the organization snapshot must stay the one that the waves deployed.
    if (request.oldPropertyHashes?.revision === revision && isDeployedRevision(replaced, revision)) {
      return { attributes: getPlanAttributes(spec, replaced!.current!.resolvedSelectors) };
    }
    job.emit({ type: 'deployment-started', plan: spec.planId, stackSets: spec.stackSets.map(({ name }) => name) });
    const adoptedNames = spec.stackSets.filter(({ adopt }) => adopt).map(({ name }) => name);
    const nativeResources = await readNativeResources(clients.cloudFormation, stackId, adoptedNames);
    const [{ organization, plan, errors, warnings, adoptionLosses }] = await awaitAllOrThrow([
      runPreflight(job, spec, snapshot, { nativeResources, job }),
      commitUndoLogs(job, listRecordsToCommitBeforeDeployment(snapshot, spec)),
    ]);
    warnings.forEach((message) => job.emit({ type: 'notice', message }));
    adoptionLosses.forEach(({ stackSetName, description }) => job.emit({ type: 'notice', stackSet: stackSetName, message: description }));
    errors.forEach((message) => job.emit({ type: 'refused', message }));
    if (errors.length > 0) return { failure: joinWithinLimit([formatProviderError('DeploymentRejected', 'Refused before any change:'), ...errors]) };

    await store.putRecord('organization', getOrganizationRecordId(spec.planId, revision), organization.snapshot);
    if (replaced?.current?.revision !== revision) {
      await replacePlan(store, replaced, plan);
      reportPendingDeletions(job, replaced, plan, organization);
    }
    return { attributes: getPlanAttributes(spec, organization.resolvedSelectors) };
  }
  return { category: 'deploy', lockKey: spec.planId, run };
}

/** Restores the previous spec with its organization snapshot. It runs no checks, because a rollback must not be rejected. */
export function rollBackPlan(request: ResourceRequest): Workflow {
  const spec = parsePlanProperties(request.ResourceProperties);
  const revision = getRevision(spec);

  async function run(job: JobContext): Promise<JobResult> {
    const { store, clients } = job;
    job.emit({ type: 'rollback-started' });
    const [replaced, attemptedRevision] = await awaitAllOrThrow([
      store.getRecord('plan', spec.planId), store.getRecord('attemptedRevision', spec.planId),
    ]);
    // The request of a cancelled deployment can start after the rollback has, before or after the rollback's own request.
    const isDelayed = revision === replaced?.rolledBackRevision || (revision === attemptedRevision && replaced?.status === 'succeeded');
    if (replaced?.current && (isDelayed || replaced.current.revision === revision)) {
      return { attributes: getPlanAttributes(spec, replaced.current.resolvedSelectors) };
    }

    const restored = replaced?.previous?.revision === revision ? replaced.previous : undefined;
    let resolvedSelectors = restored?.resolvedSelectors;
    if (!resolvedSelectors) {
      const organization = await readOrganizationForPlans(clients.organizations, [spec]);
      const previousResolutions = [replaced?.previous, replaced?.current].flatMap((stored) => stored?.resolvedSelectors ?? []);
      resolvedSelectors = resolveSelectors(spec, organization, previousResolutions).resolvedSelectors;
      await store.putRecord('organization', getOrganizationRecordId(spec.planId, revision), organization);
    }
    const plan = buildRolledBackPlan(replaced, { ...restored, revision, resolvedSelectors, spec }, request.oldPropertyHashes?.revision, Date.now());
    await replacePlan(store, replaced, plan);
    return { attributes: getPlanAttributes(spec, resolvedSelectors) };
  }
  // CloudFormation may roll the waves back first, and their jobs can continue for hours. A separate lock key avoids waiting for them.
  return { category: 'rollback', lockKey: `${spec.planId}/plan`, run };
}

/** Records that the construct was removed from the stack. The Delete of its cleanup resource follows, and removes its stack sets. */
export function deactivatePlan({ planId }: CommonSpec): Workflow {
  async function run({ store }: JobContext): Promise<JobResult> {
    const replaced = await store.getRecord('plan', planId);
    if (isActivePlan(replaced)) await replacePlan(store, replaced, buildDeactivatedPlan(replaced, Date.now()));
    return {};
  }
  return { category: 'prune', lockKey: planId, canRespondEarly: true, run };
}
