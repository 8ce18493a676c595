import { Token } from 'aws-cdk-lib';
import { StatedParameter, StatedSettings } from '../../contract/resource-properties';
import { computeAsciiTemplateHash } from '../../contract/template-hash';
import { BoundStackSet } from './bound-stack-set';
import { isLiteralValue } from './validation/parameters';

/** Returns what the plan resource compares with an existing stack set. It contains no NoEcho value and no value that a wave produces. */
export function buildStatedSettings(stackSet: BoundStackSet): StatedSettings {
  const { parameters = {}, secretParameters = {}, parameterOverrides = [] } = stackSet;
  const summary = stackSet.boundTemplate?.summary;
  const statedNames = Object.keys({ ...parameters, ...secretParameters });

  const describeParameter = (name: string): StatedParameter => {
    const declared = summary?.parameters[name];
    const source = statedNames.includes(name) ? 'configuration' : declared?.defaultValue === undefined ? 'none' : 'default';
    const value = source === 'default' ? declared!.defaultValue : [parameters[name]].find((text) => typeof text === 'string' && isLiteralValue(text));
    const isVisible = declared?.noEcho === false && value !== undefined;
    return { source, noEcho: declared?.noEcho ?? false, encodedValue: isVisible ? Buffer.from(value).toString('base64') : undefined };
  };
  const settings: StatedSettings = {
    parameters: Object.fromEntries((summary ? Object.keys(summary.parameters) : statedNames).map((name) => [name, describeParameter(name)])),
    // An override whose regions are known only at deploy time is omitted, so the existing overrides that it replaces need a confirmation.
    overrides: parameterOverrides
      .filter(({ regions = [] }) => !Token.isUnresolved(regions) && !regions.some(Token.isUnresolved))
      .map(({ targets, regions, parameters: values }) => ({ targets, regions, parameterNames: Object.keys(values) })),
    tagKeys: Object.keys(stackSet.tags),
    templateHash: summary && computeAsciiTemplateHash(summary.document),
  };
  // Empty fields are omitted, so that 500 stack sets fit in one template. The provider's parser restores them.
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => Object.keys(value ?? {}).length > 0)) as StatedSettings;
}
