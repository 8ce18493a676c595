import {
  getPlanAttributes, hasCiphertext, isActivePlan, listPlanWaves, NativeStackSetResource, parsePlanProperties, RawProperties, replaceUnknowns,
  StateSnapshot, TemplateUpdate,
} from '../../lambda/api';
import { computeHash } from '../../lib/contract/hash';
import { NATIVE_STACK_SET_TYPE, RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { isVolatile, TemplateValues } from '../assembly/template-values';

/** Predicts CloudFormation's requests by evaluating the deployed template and the next one. */
export class EvaluatedTemplateUpdate implements TemplateUpdate {
  /** The value that each placeholder of the deployed template had, according to the state records. It also applies to the next template. */
  private readonly deployedValuesByPlaceholder = new Map<string, unknown>();

  constructor(
    private readonly deployed: TemplateValues, private readonly next: TemplateValues, snapshot: StateSnapshot, public readonly isResumed: boolean,
  ) {
    const plans = snapshot.plans.filter(isActivePlan).filter(({ id }) => id in deployed.template.Resources);
    plans.forEach(({ id, current }) => deployed.attributes.set(id, getPlanAttributes(current.spec, current.resolvedSelectors)));
    if (isResumed) return;
    const waveProperties = deployed.listLogicalIds(RESOURCE_TYPES.wave).map((logicalId) => deployed.resolveProperties(logicalId))
      // Only the resources of the first stage carry definitions.
      .filter(({ stage }) => stage === undefined);
    for (const plan of plans) {
      this.recordDeployedValues(parsePlanProperties(deployed.resolveProperties(plan.id)), plan.current.spec);
      for (const wave of listPlanWaves(plan, snapshot.waves)) {
        this.recordDeployedValues(waveProperties.find(({ planId, runOrder }) => planId === plan.id && Number(runOrder) === wave.runOrder), wave);
      }
    }
  }

  public listLogicalIds(resourceType: string): string[] {
    return this.next.listLogicalIds(resourceType);
  }

  public isChanged(logicalId: string): boolean {
    // The placeholder of the service token depends on the provider's code, but its value does not.
    const hashProperties = (values: TemplateValues): string => computeHash({ ...values.resolveProperties(logicalId), ServiceToken: undefined });
    return !(logicalId in this.deployed.template.Resources) || hashProperties(this.deployed) !== hashProperties(this.next);
  }

  public getProperties(logicalId: string): RawProperties {
    return replaceUnknowns(this.next.resolveProperties(logicalId), undefined, (placeholder) => this.deployedValuesByPlaceholder.get(placeholder));
  }

  public setAttributes(logicalId: string, attributes: Record<string, string>): void {
    this.next.attributes.set(logicalId, attributes);
  }

  public listNativeResources(): NativeStackSetResource[] {
    const { deployed, next } = this;
    const keptIds = next.listLogicalIds(NATIVE_STACK_SET_TYPE);
    return deployed.listLogicalIds(NATIVE_STACK_SET_TYPE).map((logicalId) => {
      const isRetained = String(deployed.resolveValue(deployed.template.Resources[logicalId].DeletionPolicy)).startsWith('Retain');
      const change = keptIds.includes(logicalId) ? 'kept' : isRetained ? 'retained' : 'deleted';
      return { logicalId, stackSetName: deployed.resolveProperties(logicalId).StackSetName, change };
    });
  }

  /** Records, for each placeholder in `evaluated`, the value at the same path in `stored`. */
  private recordDeployedValues(evaluated: object | undefined, stored: object): void {
    replaceUnknowns(evaluated, stored, (placeholder, storedValue) => {
      // A value that is also used outside a NoEcho parameter is needed in clear text there.
      if (hasCiphertext(storedValue) && this.deployedValuesByPlaceholder.has(placeholder)) return;
      if (storedValue !== undefined && !isVolatile(placeholder)) this.deployedValuesByPlaceholder.set(placeholder, storedValue);
    });
  }
}
