import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const temporaryDirectory = mkdtempSync(join(tmpdir(), 'lza-'));
afterAll(() => rmSync(temporaryDirectory, { recursive: true }));

export const ACCOUNTS = `mandatoryAccounts:
  - { name: Audit, email: audit@example.com, organizationalUnit: Security }
  - { name: Management, email: root@example.com, organizationalUnit: Root }
workloadAccounts:
  - { name: Shop, email: shop@example.com, organizationalUnit: Work }
  - { name: ShopDev, email: dev@example.com, organizationalUnit: Work/Dev }
accountIds:
  - { email: AUDIT@example.com, accountId: 012345678901 }
`;

const DEFAULT_FILES = {
  'accounts-config.yaml': ACCOUNTS,
  'organization-config.yaml': `organizationalUnits:
  - name: Security
  - name: Work
  - name: Work/Dev
  - name: Empty
  - { name: Closed, ignore: true }
`,
  'replacements-config.yaml': `globalReplacements:
  - { key: Regions, type: StringList, value: [us-east-1, eu-west-1] }
  - { key: Url, type: String, value: 'https://example.com/?a=1&b="2", c: #3' }
  - { key: Zero, type: Number, value: 0 }
  - { key: Blank, type: String, value: '' }
  - { key: Stem, type: String, value: topic }
  - { key: Stored, path: /config/stored }
`,
  'topic.yaml': 'Parameters:\n  Value: { Type: String, Default: x, NoEcho: true }\nResources:\n  Topic: { Type: AWS::SNS::Topic }\n',
};

export type FileContents = Record<string, string | undefined>;

/** Returns YAML with one stack set for each of `sets`, whose keys override the defaults. The first set's default keys are on lines 3 to 6. */
export function buildCustomizations(...sets: Record<string, string | undefined>[]) {
  const entries = sets.map((keys, index) => {
    const allKeys = { name: `set${index}`, template: 'topic.yaml', regions: '[us-east-1]', deploymentTargets: '{ accounts: [Audit] }', ...keys };
    return `    - ${Object.entries(allKeys).filter(([, value]) => value !== undefined).map(([key, value]) => `${key}: ${value}`).join('\n      ')}\n`;
  });
  return `customizations:\n  cloudFormationStackSets:\n${entries.join('')}`;
}

/** Writes a configuration directory and returns its path. `files` overrides `DEFAULT_FILES`, and `undefined` omits a file. */
export function writeConfigDirectory(customizationsText: string | undefined, files: FileContents = {}) {
  const directory = mkdtempSync(join(temporaryDirectory, 'config-'));
  for (const [name, text] of Object.entries<string | undefined>({ ...DEFAULT_FILES, 'customizations-config.yaml': customizationsText, ...files })) {
    if (text !== undefined) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(join(directory, name), text);
    }
  }
  return directory;
}

export const withParameterValue = (value: string) => ({ parameters: `\n        - name: Value\n          value: ${value}` });
