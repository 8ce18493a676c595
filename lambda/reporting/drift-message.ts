import { DriftFinding, DriftKind } from '../model/records/drift';

/** Returns one clause that says what `finding` found. */
export function describeFinding({ kind, resource, resourceType, properties = [], reason }: DriftFinding): string {
  const subject = resource ? `Resource ${resource} (${resourceType})` : 'A resource';
  const propertyList = properties.length > 0 ? `: ${properties.join(', ')}` : '';
  const descriptions: Record<DriftKind, string> = {
    stackSetMissing: 'The stack set was deleted',
    stackSetNotOwned: 'The stack set was replaced, or no longer has the owner tag of this stack',
    definitionChanged: `The stack set was changed${propertyList}`,
    autoDeploymentEnabled: 'Auto-deployment was enabled, which bypasses the wave order',
    instanceMissing: 'The instance does not exist, or has no stack',
    instanceOutdated: 'The last update failed or did not reach the instance',
    instanceUnexpected: 'The instance is outside the targets',
    overridesChanged: `The parameter overrides differ from the configuration${propertyList}`,
    stackMissing: 'The stack was deleted in its account',
    resourceModified: `${subject} was modified${propertyList}`,
    resourceDeleted: `${subject} was deleted`,
    notChecked: `Not checked: ${reason}`,
  };
  return descriptions[kind];
}

export function getDriftRemediation(kind: DriftKind, stackName: string): string {
  const reconcileCommand = `\`ordered-stacksets reconcile ${stackName}\``;
  switch (kind) {
    case 'stackSetNotOwned': return 'Deploy with `adopt: true` to manage the stack set again, or remove it from the app.';
    case 'instanceUnexpected':
      return `Add the account to the targets, or run ${reconcileCommand} and then \`ordered-stacksets approve ${stackName} --deletions\`.`;
    case 'resourceModified':
      return 'Restore the property in the account, or change the template to match. Deploying an unchanged template does not restore it.';
    case 'resourceDeleted':
      return `Create the resource again with the same name. Or delete the stack in its account, and run ${reconcileCommand}.`;
    case 'notChecked': return `Fix the cause, and run \`ordered-stacksets drift ${stackName}\`. If a stack was deleted, run ${reconcileCommand}.`;
    default: return `Run ${reconcileCommand}, or deploy with a new \`revision\`.`;
  }
}
