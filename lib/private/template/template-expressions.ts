import { getSectionEntries, isRecord } from '../../config/yaml/template-structure';
import { TemplateSummary } from '../../config/yaml/template-summary';

/** An expression in a template that names an SSM parameter or an export. */
export interface TemplateExpression {
  readonly usage: 'ssmParameterName' | 'exportName' | 'dynamicReference' | 'importName';
  readonly expression: unknown;
  /** True inside `Fn::If`, and in a resource or output that has a `Condition`. */
  readonly isConditional: boolean;
}

const SSM_REFERENCE_PREFIX = '{{resolve:ssm:';

const expressionsByTemplate = new WeakMap<TemplateSummary, TemplateExpression[]>();

/** Returns the expressions of the template `summary`. The result is cached, because many stack sets can share a template. */
export function getTemplateExpressions(summary: TemplateSummary): TemplateExpression[] {
  const expressions = expressionsByTemplate.get(summary) ?? findExpressions(summary.document);
  expressionsByTemplate.set(summary, expressions);
  return expressions;
}

function findExpressions(document: Record<string, any>): TemplateExpression[] {
  const expressions: TemplateExpression[] = [];
  for (const [, resource] of getSectionEntries(document.Resources)) {
    const isConditional = 'Condition' in resource;
    if (resource.Type === 'AWS::SSM::Parameter') {
      expressions.push({ usage: 'ssmParameterName', expression: resource.Properties?.Name, isConditional });
    }
    collectReadExpressions(resource.Properties, isConditional, expressions);
  }
  for (const [, output] of getSectionEntries(document.Outputs)) {
    const isConditional = 'Condition' in output;
    if (output.Export) expressions.push({ usage: 'exportName', expression: output.Export.Name, isConditional });
    collectReadExpressions(output.Value, isConditional, expressions);
  }
  return expressions;
}

/** Appends the dynamic references and imports within `expression` to `results`. */
function collectReadExpressions(expression: unknown, isConditional: boolean, results: TemplateExpression[]): void {
  if (mayContainSsmReference(expression)) results.push({ usage: 'dynamicReference', expression, isConditional });
  if (typeof expression !== 'object' || expression === null) return;
  for (const [key, child] of Object.entries(expression)) {
    if (key === 'Fn::ImportValue') results.push({ usage: 'importName', expression: child, isConditional });
    collectReadExpressions(child, isConditional || key === 'Fn::If', results);
  }
}

function mayContainSsmReference(expression: unknown): boolean {
  if (typeof expression === 'string') return expression.includes(SSM_REFERENCE_PREFIX);
  return isRecord(expression) && ('Fn::Sub' in expression || 'Fn::Join' in expression) && JSON.stringify(expression).includes('resolve');
}
