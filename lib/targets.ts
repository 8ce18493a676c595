/**
 * A selection of accounts: the union of `organizationalUnits` and `accounts`, minus the exclusions.
 *
 * An organizational unit (OU) is `Root`, an id, or a path such as `Workloads/Prod`.
 * An account is an id, a name or an email address. Both are looked up at deploy time.
 */
export interface StackSetTargets {
  /**
   * The OUs whose accounts are included.
   *
   * @default - none
   */
  readonly organizationalUnits?: string[];

  /**
   * Additional accounts to include, in any OU.
   *
   * @default - none
   */
  readonly accounts?: string[];

  /**
   * The OUs whose accounts are excluded.
   *
   * @default - none
   */
  readonly excludedOrganizationalUnits?: string[];

  /**
   * The accounts that are excluded.
   *
   * @default - none
   */
  readonly excludedAccounts?: string[];

  /**
   * Whether an included or excluded OU also covers its descendant OUs.
   *
   * @default true
   */
  readonly includeNested?: boolean;
}

/** Restricts a stack set to some of its accounts, in some or all of its regions. */
export interface TargetRestriction {
  /** The only accounts that get instances in `regions`. Accounts outside the stack set's `targets` are ignored. */
  readonly targets: StackSetTargets;

  /**
   * The regions to which the restriction applies.
   *
   * @default - all regions of the stack set
   */
  readonly regions?: string[];
}

/** Parameter values for some of a stack set's instances. */
export interface ParameterOverride {
  /**
   * The accounts that get these values. Accounts outside the stack set's `targets` are ignored.
   *
   * @default - all accounts of the stack set
   */
  readonly targets?: StackSetTargets;

  /**
   * The regions that get these values.
   *
   * @default - all regions of the stack set
   */
  readonly regions?: string[];

  /** The values, by parameter name. */
  readonly parameters: { [name: string]: string };
}
