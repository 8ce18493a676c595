import { dump } from 'js-yaml';
import { ConfigErrorCode } from '../../lib/config/error-codes';
import { ConfigValue } from '../../lib/config/reader/config-value';
import { Diagnostics } from '../../lib/config/reader/diagnostics';
import { SourceLocation, YamlError } from '../../lib/config/yaml/source-location';
import { readTextFile } from '../../lib/config/yaml/text-file';
import { parseYaml } from '../../lib/config/yaml/tree';
import { isAccountId, isOuId, isRootId, normalizeOuPath, ROOT_OU } from '../../lib/contract/identifiers';

/** Redirection with `>` writes UTF-16 in Windows PowerShell 5.1. */
const ENCODING_REMEDIATION = 'Save it as UTF-8, or write it with export-organization --output instead of redirecting with ">".';

export interface AccountEntry {
  readonly id: string;
  readonly name: string;
  readonly organizationalUnit: string;
  readonly email?: string;
  readonly closed?: boolean;
}

export interface OrganizationalUnitEntry {
  readonly path: string;
  /** The OU id or root id in AWS, for targets that specify an id. */
  readonly id?: string;
}

/** The content of an `--organization` file. The first account is the management account. */
export interface OrganizationFile {
  readonly accounts: AccountEntry[];
  readonly organizationalUnits: OrganizationalUnitEntry[];
}

/** Throws the first error instead of collecting it, so a required value is always defined after it is read. */
class FailFastDiagnostics extends Diagnostics {
  public addError(location: SourceLocation, code: ConfigErrorCode, message: string): never {
    throw new YamlError<ConfigErrorCode>(location, code, message);
  }
}

export function readOrganizationFile(file: string): OrganizationFile {
  const text = readTextFile(file, undefined, ENCODING_REMEDIATION);
  const root = new ConfigValue(parseYaml(text, { file }), 'the file', { diagnostics: new FailFastDiagnostics(file) });
  root.rejectUnknownKeys(['accounts', 'organizationalUnits']);
  const entries = root.getRequired('accounts').readItems();
  if (entries.length === 0) root.get('accounts').addError('MissingValue', 'The list "accounts" is empty. List at least the management account.');
  const accountIds = new Set<string>();
  const accounts = entries.map((entry) => {
    const account = readAccount(entry);
    if (accountIds.has(account.id)) entry.addError('DuplicateEntry', `Two accounts have the id ${account.id}. Account ids must be unique.`);
    accountIds.add(account.id);
    return account;
  });
  return { accounts, organizationalUnits: root.get('organizationalUnits').readItems().map(readOrganizationalUnit) };
}

function readAccount(entry: ConfigValue): AccountEntry {
  entry.rejectUnknownKeys(['id', 'name', 'organizationalUnit', 'email', 'closed']);
  const id = entry.getRequired('id').readString()!.trim();
  if (!isAccountId(id)) entry.get('id').addError('InvalidValue', `The account id "${id}" must have 12 digits, leading zeros included.`);
  return {
    id,
    name: entry.getRequired('name').readString()!.trim(),
    organizationalUnit: normalizeOuPath(entry.get('organizationalUnit').readString()?.trim() ?? ROOT_OU),
    email: entry.get('email').readString()?.trim(),
    closed: entry.get('closed').readBoolean(),
  };
}

function readOrganizationalUnit(entry: ConfigValue): OrganizationalUnitEntry {
  entry.rejectUnknownKeys(['path', 'id']);
  const id = entry.get('id').readString()?.trim();
  if (id !== undefined && !isOuId(id) && !isRootId(id)) {
    entry.get('id').addError('InvalidValue', `"${id}" is not an OU id such as ou-ab12-cdef3456, or a root id such as r-ab12.`);
  }
  return { path: normalizeOuPath(entry.getRequired('path').readString()!.trim()), id };
}

/** Writes one entry per line. Strings are double-quoted, so that ids keep their leading zeros and `escapeDocument` can escape any character. */
export function formatOrganizationFile(organization: OrganizationFile): string {
  return dump(organization, { flowLevel: 2, forceQuotes: true, quotingType: '"', lineWidth: -1 });
}
