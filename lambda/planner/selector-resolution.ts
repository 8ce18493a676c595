import { normalizeOuPath, ROOT_OU } from '../../lib/contract/identifiers';
import { formatPathSuggestion, formatSuggestion } from '../../lib/contract/suggestion';
import { formatProviderError } from '../model/errors';
import { Organization, ResolvedSelectors } from '../model/organization';
import { listSelectors, PlanSelectors } from '../model/selectors';

export interface SelectorResolution {
  readonly resolvedSelectors: ResolvedSelectors;
  readonly errors: string[];
  readonly warnings: string[];
}

/**
 * Resolves every selector of `plan` to an id in `organization`.
 *
 * A selector that matches no id or several ids keeps its id from the first of `previousResolutions` that has it.
 * Without such an id it is an error.
 */
export function resolveSelectors(plan: PlanSelectors, organization: Organization, previousResolutions: ResolvedSelectors[]): SelectorResolution {
  const errors: string[] = [];
  const warnings: string[] = [];

  function resolveAll(kind: keyof ResolvedSelectors, uses: Map<string, string>, lookup: SelectorLookup): Record<string, string> {
    const noun = kind === 'ouIds' ? 'organizational unit' : 'account';
    return Object.fromEntries([...uses].flatMap(([selector, use]) => {
      const ids = lookup.findIds(selector.trim());
      if (ids.length === 1) return [[selector, ids[0]]];
      const previousId = previousResolutions.find((resolution) => Object.hasOwn(resolution[kind], selector))?.[kind][selector];
      if (previousId) {
        warnings.push(`The ${noun} "${selector}" of ${use} was renamed or removed, or its name is no longer unique. It still means ${previousId}.`);
        return [[selector, previousId]];
      }
      const suggestion = (kind === 'ouIds' ? formatPathSuggestion : formatSuggestion)(selector, lookup.knownSelectors);
      const remediation = suggestion || ' Check the name, or give its id.';
      errors.push(ids.length > 1
        ? formatProviderError('SelectorAmbiguous', `In ${use}, the ${noun} "${selector}" is ambiguous. Give one of its ids: ${ids.join(', ')}.`)
        : formatProviderError('SelectorNotFound', `In ${use}, the organization has no ${noun} "${selector}".${remediation}`));
      return [];
    }));
  }

  const { organizationalUnits, accounts } = listSelectors(plan);
  const ouIds = resolveAll('ouIds', organizationalUnits, createOuLookup(organization));
  const accountIds = resolveAll('accountIds', accounts, createAccountLookup(organization));
  return { resolvedSelectors: { ouIds, accountIds }, errors, warnings };
}

interface SelectorLookup {
  readonly findIds: (selector: string) => string[];
  /** The candidates for a spelling suggestion. */
  readonly knownSelectors: string[];
}

function createOuLookup({ rootId, organizationalUnits }: Organization): SelectorLookup {
  const findOuIds = (selector: string): string[] => organizationalUnits.filter(({ id, path }) => [id, path].includes(selector)).map(({ id }) => id);
  return {
    findIds(selector) {
      if (rootId && (selector === ROOT_OU || selector === rootId)) return [rootId];
      // The exact path takes precedence, because an OU can itself be named `Root`.
      const ids = findOuIds(selector);
      // `Root/Root` selects the OU of that name. `/` and `Root/` normalize to the same path, but select nothing.
      const path = normalizeOuPath(selector);
      return ids.length > 0 || (path === ROOT_OU && !selector.includes(`${ROOT_OU}/${ROOT_OU}`)) ? ids : findOuIds(path);
    },
    knownSelectors: [ROOT_OU, ...organizationalUnits.map(({ path }) => path)],
  };
}

function createAccountLookup({ accounts }: Organization): SelectorLookup {
  const byId = Map.groupBy(accounts, (account) => account.id);
  const byName = Map.groupBy(accounts, (account) => account.name);
  const byEmail = Map.groupBy(accounts, (account) => account.email?.toLowerCase());
  return {
    findIds(selector) {
      const matches = byId.get(selector) ?? byEmail.get(selector.toLowerCase()) ?? byName.get(selector) ?? [];
      // A closed account stays in the organization for 90 days, often together with a replacement of the same name.
      const openMatches = matches.filter((account) => account.state !== 'CLOSED');
      return (openMatches.length > 0 ? openMatches : matches).map((account) => account.id);
    },
    knownSelectors: accounts.flatMap(({ name, email }) => [name, email ?? name]),
  };
}
