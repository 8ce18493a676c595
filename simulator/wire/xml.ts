import { XmlText } from '@aws-sdk/xml-builder';

export function formatElement(name: string, ...children: string[]): string {
  return `<${name}>${children.join('')}</${name}>`;
}

export function formatTextElement(name: string, value: unknown): string {
  return formatElement(name, new XmlText(String(value)).toString());
}
