import { Clock } from '../clock';
import { getPage, type Paging } from '../paging';
import { ApiOperation, Service, ServiceError } from '../service';
import { Account, Organization, OrganizationalUnit } from './organization';

const PAGING: Paging = { size: 20, errorCode: 'InvalidInputException' };
const CHILD_TYPES = ['ACCOUNT', 'ORGANIZATIONAL_UNIT'];

/** The read-only API operations of AWS Organizations. */
export function createOrganizationsService(organization: Organization, partition: string): Service {
  const formatArn = (type: string, ...ids: string[]): string =>
    `arn:${partition}:organizations::${organization.managementAccount}:${[type, organization.id, ...ids].join('/')}`;

  const describeOu = (ou: OrganizationalUnit): object => ({ Id: ou.id, Name: ou.name, Arn: formatArn(ou.parent ? 'ou' : 'root', ou.id) });

  /** Returns `<organization id>/<root id>/<OU id>/.../`, the format of the `Path` shape in the service model. */
  const formatPath = (ou: OrganizationalUnit): string => `${ou.parent ? formatPath(ou.parent) : `${organization.id}/`}${ou.id}/`;

  const describeAccount = (account: Account): object => ({
    Id: account.id,
    Arn: formatArn('account', account.id),
    Name: account.name,
    Email: account.email,
    State: account.state,
    Paths: account.ou && [`${formatPath(account.ou)}${account.id}/`],
    JoinedMethod: 'CREATED',
    JoinedTimestamp: new Date(Clock.EPOCH_MS),
  });

  const getParent = (id: string): OrganizationalUnit =>
    organization.findOu(id) ?? throwServiceError('ParentNotFoundException', `We can't find a root or OU with the ParentId ${id}.`);

  const requireMember = (operation: ApiOperation): ApiOperation => (input, caller) => {
    if (!organization.findAccount(caller.account)?.ou) {
      throwServiceError('AWSOrganizationsNotInUseException', 'Your account is not a member of an organization.');
    }
    return operation(input, caller);
  };

  const requireAdministrator = (operation: ApiOperation): ApiOperation => requireMember((input, caller) => {
    if (caller.account !== organization.managementAccount && !organization.delegatedAdministrators.includes(caller.account)) {
      throwServiceError('AccessDeniedException', "You don't have permissions to access this resource.");
    }
    return operation(input, caller);
  });

  const createListOperation = <T>(key: string, items: (input: any) => readonly T[], view: (item: T) => object): ApiOperation =>
    requireAdministrator((input) => {
      const [views, NextToken] = getPage(PAGING, input, items(input), view);
      return { [key]: views, NextToken };
    });

  return {
    DescribeOrganization: requireMember(() => ({
      Organization: {
        Id: organization.id,
        Arn: formatArn('organization'),
        FeatureSet: 'ALL',
        MasterAccountId: organization.managementAccount,
        MasterAccountArn: formatArn('account', organization.managementAccount),
        MasterAccountEmail: organization.findAccount(organization.managementAccount)!.email,
      },
    })),
    DescribeAccount: requireAdministrator(({ AccountId }) => {
      const account = organization.findAccount(AccountId);
      return account?.ou
        ? { Account: describeAccount(account) }
        : throwServiceError('AccountNotFoundException', `We can't find an account with the AccountId ${AccountId}.`);
    }),
    ListRoots: createListOperation('Roots', () => [organization.root], describeOu),
    ListAccounts: createListOperation('Accounts', () => organization.members, describeAccount),
    ListAccountsForParent: createListOperation('Accounts', ({ ParentId }) => getParent(ParentId).accounts, describeAccount),
    ListOrganizationalUnitsForParent: createListOperation('OrganizationalUnits', ({ ParentId }) => getParent(ParentId).children, describeOu),
    ListChildren: createListOperation('Children', ({ ParentId, ChildType }) => {
      if (!CHILD_TYPES.includes(ChildType)) throwServiceError('InvalidInputException', `ChildType must be ${CHILD_TYPES.join(' or ')}.`);
      const { accounts, children } = getParent(ParentId);
      return (ChildType === 'ACCOUNT' ? accounts : children).map(({ id }) => ({ Id: id, Type: ChildType }));
    }, (child) => child),
    ListDelegatedAdministrators: createListOperation(
      'DelegatedAdministrators', () => organization.delegatedAdministrators.map((id) => organization.findAccount(id)!), describeAccount,
    ),
    ListParents: createListOperation('Parents', ({ ChildId }) => [
      organization.findAccount(ChildId)?.ou ?? organization.findOu(ChildId)?.parent
        ?? throwServiceError('ChildNotFoundException', `We can't find an OU or account with the ChildId ${ChildId}.`),
    ], (ou) => ({ Id: ou.id, Type: ou.parent ? 'ORGANIZATIONAL_UNIT' : 'ROOT' })),
  };
}

function throwServiceError(code: string, message: string): never {
  throw new ServiceError(code, message);
}
