/** The OU path of the organization's root. */
export const ROOT_OU = 'Root';

/** The roles that a self-managed stack set uses unless it names others. */
export const DEFAULT_ADMINISTRATION_ROLE_NAME = 'AWSCloudFormationStackSetAdministrationRole';
export const DEFAULT_EXECUTION_ROLE_NAME = 'AWSCloudFormationStackSetExecutionRole';

export function isAccountId(text: string): boolean {
  return /^\d{12}$/.test(text);
}

/** Returns true for a root id such as `r-ab12`. */
export function isRootId(text: string): boolean {
  return /^r-[0-9a-z]{4,32}$/.test(text);
}

/** Returns true for an OU id such as `ou-ab12-cdef3456`. */
export function isOuId(text: string): boolean {
  return /^ou-[0-9a-z]{4,32}-[0-9a-z]{8,32}$/.test(text);
}

/** Removes outer slashes and a leading `Root/` from `path`: `/Root/Work/Prod/` becomes `Work/Prod`, and `/` becomes `Root`. */
export function normalizeOuPath(path: string): string {
  return path.replace(/^\/?(Root(\/|$))?|\/$/g, '') || ROOT_OU;
}

export function isStackSetName(text: string): boolean {
  return /^[a-zA-Z][-a-zA-Z0-9]{0,127}$/.test(text);
}

/** Checks only the format of `text`, because AWS adds regions. */
export function isRegionName(text: string): boolean {
  return /^[a-z]+(-[a-z]+)+-\d+$/.test(text);
}
