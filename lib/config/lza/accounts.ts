import { isAccountId, ROOT_OU } from '../../contract/identifiers';
import { formatPathSuggestion, formatSuggestion } from '../../contract/suggestion';
import { ConfigValue } from '../reader/config-value';
import { ValidationError } from '../reader/diagnostics';
import { LzaAccount } from './config';

export interface DeclaredOrganizationalUnits {
  readonly paths: string[];
  /** The elements of `paths` that have `ignore: true`. */
  readonly ignoredPaths: string[];
}

export interface AccountEntry {
  readonly account: LzaAccount;
  /** The account's `organizationalUnit` value, for the location of errors. */
  readonly ouSource: ConfigValue;
}

/** Reads organization-config.yaml. */
export function readOrganizationalUnits(file: ConfigValue): DeclaredOrganizationalUnits {
  const ous = file.getSection('organizationalUnits').readItems().flatMap((entry) => {
    const path = entry.getRequired('name').readString();
    return path === undefined ? [] : [{ path, isIgnored: entry.get('ignore').readBoolean() }];
  });
  return { paths: ous.map(({ path }) => path), ignoredPaths: ous.filter(({ isIgnored }) => isIgnored).map(({ path }) => path) };
}

/** Reads accounts-config.yaml. The management account is first in the result. */
export function readAccounts(file: ConfigValue): AccountEntry[] {
  const idsByEmail = readAccountIds(file.getSection('accountIds'));
  const seenIdentifiers = new Set<string>();
  const entries = [...file.getRequired('mandatoryAccounts').readItems(), ...file.getSection('workloadAccounts').readItems()];
  const accounts = entries.flatMap((entry) => {
    const ouSource = entry.getRequired('organizationalUnit');
    const name = entry.getRequired('name').readString();
    const email = entry.getRequired('email').readString();
    const organizationalUnit = ouSource.readString();
    if (name === undefined || email === undefined || organizationalUnit === undefined) {
      return [];
    }
    for (const identifier of [`name "${name}"`, `email "${email.toLowerCase()}"`]) {
      if (seenIdentifiers.has(identifier)) {
        entry.addError('DuplicateEntry', `Two accounts have the ${identifier}. Change or remove one of them.`);
      }
      seenIdentifiers.add(identifier);
    }
    return [{ account: { name, email, id: idsByEmail.get(email.toLowerCase()), organizationalUnit }, ouSource }];
  });
  return accounts.toSorted((a, b) => Number(b.account.name === 'Management') - Number(a.account.name === 'Management'));
}

/** Records an error if the account's OU is undeclared or ignored. A misspelled OU would otherwise remove the account from the targets. */
export function checkAccountOu({ account: { name, organizationalUnit }, ouSource }: AccountEntry, ous: DeclaredOrganizationalUnits): void {
  if (ous.ignoredPaths.includes(organizationalUnit)) {
    ouSource.addError('AccountInIgnoredOrganizationalUnit',
      `Account "${name}" is in the ignored OU "${organizationalUnit}". Move the account, or remove it from this file.`);
    return;
  }
  const error = validateOuPath(organizationalUnit, ous.paths);
  if (error) {
    ouSource.addError(error.code, error.message);
  }
}

export function validateOuPath(path: string, declaredPaths: string[]): ValidationError | undefined {
  return path === ROOT_OU || declaredPaths.includes(path) ? undefined : {
    code: 'UndeclaredOrganizationalUnit',
    message: `The OU "${path}" is not declared in organization-config.yaml.${formatPathSuggestion(path, [ROOT_OU, ...declaredPaths])}`,
  };
}

/** Returns the error for a `name` that no element of `accounts` has. */
export function createUndeclaredAccountError(name: string, accounts: LzaAccount[]): ValidationError {
  const matchByIdOrEmail = accounts.find(({ id, email }) => name === id || name === email);
  const hint = matchByIdOrEmail ? ` Use its name, "${matchByIdOrEmail.name}".` : formatSuggestion(name, accounts.map((account) => account.name));
  return { code: 'UndeclaredAccount', message: `accounts-config.yaml has no account named "${name}".${hint}` };
}

/** Returns the account ids in `list` by email address in lower case. */
function readAccountIds(list: ConfigValue): Map<string, string> {
  const idsByEmail = new Map<string, string>();
  const emailsById = new Map<string, string>();
  for (const entry of list.readItems()) {
    const email = entry.getRequired('email').readString()?.toLowerCase();
    const source = entry.getRequired('accountId');
    const id = readAccountId(source);
    if (email === undefined || id === undefined) continue;
    if ((emailsById.get(id) ?? email) !== email) {
      source.addError('DuplicateEntry', `The accountId ${id} is given for both ${emailsById.get(id)} and ${email}. Correct one of them.`);
    } else if ((idsByEmail.get(email) ?? id) !== id) {
      source.addError('DuplicateEntry', `The account ${email} has both accountId ${idsByEmail.get(email)} and ${id}. Remove one of them.`);
    }
    idsByEmail.set(email, id);
    emailsById.set(id, email);
  }
  return idsByEmail;
}

function readAccountId(source: ConfigValue): string | undefined {
  const id = source.readString();
  return id === undefined || isAccountId(id) ? id
    : source.addError('InvalidValue', `The account id "${id}" must have 12 digits, leading zeros included.`);
}
