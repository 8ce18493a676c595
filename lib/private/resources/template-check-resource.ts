import { Token } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { DEPLOY_TIME_VALUE, RESOURCE_TYPES, TemplateCheckProperties } from '../../contract/resource-properties';
import { BoundStackSet } from '../model/bound-stack-set';
import { ResolvedConfiguration } from '../model/resolved-configuration';
import { isLiteralValue } from '../model/validation/parameters';
import { LazyCustomResource } from './lazy-resources';

/**
 * Checks the parameters of templates in buckets before the first wave. It is in the template only if there is one to check.
 *
 * `hasExternalDependencies` is true for a wave that depends on other resources. One of them may write the template of that wave
 * or a later one, so such a template is checked in its own wave only.
 */
export class TemplateCheckResource extends LazyCustomResource {
  constructor(
    scope: Construct, id: string, serviceToken: string,
    private readonly getConfiguration: () => ResolvedConfiguration, private readonly hasExternalDependencies: (runOrder: number) => boolean,
  ) {
    super(scope, id, RESOURCE_TYPES.templateCheck, () => {
      const properties: TemplateCheckProperties = {
        ...getConfiguration().commonProperties,
        stackSets: this.listCheckedStackSets().map(buildCheckedDefinition),
      };
      return { ServiceToken: serviceToken, ...properties };
    });
  }

  protected shouldSynthesize(): boolean {
    return this.listCheckedStackSets().length > 0;
  }

  private listCheckedStackSets(): BoundStackSet[] {
    const { stackSets } = this.getConfiguration();
    const runOrders = [...new Set(stackSets.map(({ runOrder }) => runOrder))];
    return stackSets.filter(({ boundTemplate, runOrder }) => boundTemplate && !boundTemplate.summary
      && !Token.isUnresolved(boundTemplate.source.version)
      && !runOrders.some((earlier) => earlier <= runOrder && this.hasExternalDependencies(earlier)));
  }
}

/** A deploy-time value may come from a wave, and a reference to it would be circular. */
function buildCheckedDefinition(stackSet: BoundStackSet): TemplateCheckProperties['stackSets'][number] {
  const keepLiterals = (values: Record<string, string> = {}): Record<string, string> => Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, isLiteralValue(value) ? value : DEPLOY_TIME_VALUE]),
  );
  return {
    name: stackSet.name,
    adopt: stackSet.adopt || undefined,
    template: { url: stackSet.boundTemplate!.source.url },
    parameters: keepLiterals(stackSet.parameters),
    secretParameters: Object.fromEntries(Object.entries(stackSet.secretParameters ?? {}).map(([name, secret]) => [name, secret._source])),
    overrides: (stackSet.parameterOverrides ?? []).map(({ parameters }) => ({ parameters: keepLiterals(parameters) })),
  };
}
