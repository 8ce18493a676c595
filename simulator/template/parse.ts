import { parseTemplate as parseTemplateText } from '../../lib/config/yaml/parse-template';
import { findStructureError } from '../../lib/config/yaml/template-structure';
import { StackFailure, Template } from './template';

/** Parses a JSON or YAML template and expands short-form functions such as `!Ref`. */
export function parseTemplate(text: string): Template {
  const template = parseDocument(text) as Template;
  if (Object.keys(template?.Resources ?? {}).length === 0) {
    throw new StackFailure('Template format error: At least one Resources member must be defined.');
  }
  const structureError = findStructureError(template);
  if (structureError) throw new StackFailure(`Template format error: ${structureError}`);
  return template;
}

function parseDocument(text: string): unknown {
  try {
    return parseTemplateText(text);
  } catch (error) {
    const format = text.trimStart().startsWith('{') ? 'JSON' : 'YAML';
    throw new StackFailure(`Template format error: ${format} not well-formed. ${(error as Error).message}`);
  }
}
