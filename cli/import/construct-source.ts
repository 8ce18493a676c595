// Generates the TypeScript construct.

import { Organization } from '../../lambda/api';
import { DEFAULT_ADMINISTRATION_ROLE_NAME, DEFAULT_EXECUTION_ROLE_NAME } from '../../lib/contract/identifiers';
import { Targets } from '../../lib/contract/resource-properties';
import { AwsEnvironment } from '../aws/session';
import { ImportedStackSet } from './configuration';
import { Call, Commented, Expression, formatComment, formatString, formatValue, indentLines } from './typescript';

export const CONSTRUCT_PATH = 'imported-stack-sets.ts';
export const CONSTRUCT_NAME = 'ImportedStackSets';

const PACKAGE_NAME = 'cdk-ordered-stacksets';
/** The indentation level of the constructor's statements. */
const STATEMENT_DEPTH = 2;

export function generateConstruct(stackSets: ImportedStackSet[], organization: Organization, environment: AwsEnvironment): string {
  return new ConstructGenerator(organization).generateSource(stackSets, environment);
}

class ConstructGenerator {
  private readonly cdkImports = new Set<string>();
  private readonly libraryImports = new Set(['OrderedStackSets', 'StackSetTemplate', 'type OrderedStackSetsProps']);
  private readonly roleVariablesByArn = new Map<string, string>();
  private readonly accountNamesById: Map<string, string>;

  constructor({ accounts }: Organization) {
    this.accountNamesById = new Map(accounts.map(({ id, name }) => [id, name]));
  }

  public generateSource(stackSets: ImportedStackSet[], { account, region }: AwsEnvironment): string {
    // The option applies to the whole construct, and `true` deletes nothing that `false` would keep.
    const accountChanges = stackSets.some(({ live }) => live.autoDeployment?.retainStacks)
      ? `accountChanges: ${this.importName('AccountChanges')}.follow({ retainStacksOnAccountRemoval: true }), ` : '';
    const declarations = stackSets.map((stackSet) => this.generateDeclaration(stackSet));
    const roles = Array.from(this.roleVariablesByArn, ([arn, variable]) => (
      `const ${variable} = iam.Role.fromRoleArn(\n  this, ${formatString(variable)}, ${formatString(arn)}, { mutable: false },\n);`
    ));
    const statements = [[`super(scope, id, { adopt: true, ${accountChanges}...props });`, ...roles].join('\n'), ...declarations];
    const formatImport = (names: Iterable<string>, source: string): string => `import { ${[...names].sort().join(', ')} } from '${source}';`;
    return [
      formatImport(['join'], 'node:path'),
      ...this.cdkImports.size > 0 ? [formatImport(this.cdkImports, 'aws-cdk-lib')] : [],
      formatImport(this.libraryImports, PACKAGE_NAME),
      ...stackSets.some(({ noEchoNames }) => noEchoNames.length > 0) ? [formatComment(formatImport(['SecretReference'], PACKAGE_NAME))] : [],
      formatImport(['type Construct'], 'constructs'),
      '',
      formatComment(`Adopts existing stack sets. Its stack must be in account ${account} and region ${region}, where they are.`),
      formatComment('An OU in the targets also selects the accounts that join it later.'),
      `export class ${CONSTRUCT_NAME} extends OrderedStackSets {`,
      '  constructor(scope: Construct, id: string, props: OrderedStackSetsProps = {}) {',
      indentLines(statements.join('\n\n'), STATEMENT_DEPTH),
      '  }',
      '}',
      '',
    ].join('\n');
  }

  private generateDeclaration(stackSet: ImportedStackSet): string {
    const { name, live, todos, noEchoNames } = stackSet;
    const options = {
      name,
      description: live.description,
      runOrder: stackSet.runOrder,
      template: buildTemplate(stackSet.templatePath),
      capabilities: omitIfEmpty(live.capabilities.map((value) => (
        new Expression(`${this.importName('Capability')}.${value.replace(/^CAPABILITY_|\W/g, '')}`)
      ))),
      permissionModel: this.buildPermissionModel(stackSet),
      targets: this.buildTargets(stackSet.targets),
      allowEmptyTargets: stackSet.regions.length === 0 || undefined,
      regions: omitIfEmpty(stackSet.regions),
      restrictions: omitIfEmpty(stackSet.restrictions.map((entry) => ({ ...entry, targets: this.buildTargets(entry.targets) }))),
      parameters: omitIfEmpty(stackSet.parameters),
      parameterOverrides: omitIfEmpty(stackSet.parameterOverrides.map((entry) => (
        { ...entry, targets: entry.targets && this.buildTargets(entry.targets) }
      ))),
      tags: omitIfEmpty(stackSet.tags),
      acknowledgeOrder: omitIfEmpty(stackSet.cyclicDependencies.map(({ producerName }) => producerName)),
    };
    // The references are comments, because a placeholder that is deployed would replace the current value irreversibly.
    const references = Object.fromEntries(noEchoNames.map((key) => [key, new Call('SecretReference.fromSecretsManager', 'FILL_IN')]));
    const secretLines = noEchoNames.length === 0 ? []
      : `secretParameters: ${formatValue(references, 0)},`.split('\n').map((line) => indentLines(formatComment(line)));
    return [
      ...stackSet.dependencies.map(({ reason }) => formatComment(`It ${reason}.`)),
      ...todos.filter(({ blocksDeployment }) => !blocksDeployment).map(({ message }) => formatComment(`TODO: ${message}`)),
      ...todos.filter(({ blocksDeployment }) => blocksDeployment).map(({ message }) => {
        this.cdkImports.add('Annotations');
        return `Annotations.of(this).addError(${formatString(`TODO: ${message}`)});`;
      }),
      ...`this.addStackSet(${formatValue(options, 0, STATEMENT_DEPTH)});`.split('\n').toSpliced(-1, 0, ...secretLines),
    ].join('\n');
  }

  private buildPermissionModel({ live, callAs, roleTemplatePath }: ImportedStackSet): Call | undefined {
    const { permissionModel, administrationRoleArn, executionRoleName } = live;
    if (permissionModel === 'SERVICE_MANAGED') {
      const options = {
        delegatedAdmin: callAs === 'DELEGATED_ADMIN' || undefined,
        executionRole: roleTemplatePath && { roleName: executionRoleName, template: buildTemplate(roleTemplatePath) },
      };
      return omitIfEmpty(options) && new Call(`${this.importName('PermissionModel')}.serviceManaged`, options);
    }
    const isDefaultRole = !administrationRoleArn || administrationRoleArn.endsWith(`:role/${DEFAULT_ADMINISTRATION_ROLE_NAME}`);
    const options = {
      administrationRole: isDefaultRole ? undefined : this.declareRole(administrationRoleArn),
      executionRoleName: executionRoleName === DEFAULT_EXECUTION_ROLE_NAME ? undefined : executionRoleName,
    };
    return new Call(`${this.importName('PermissionModel')}.selfManaged`, omitIfEmpty(options) ?? new Expression(''));
  }

  private declareRole(arn: string): Expression {
    this.cdkImports.add('aws_iam as iam');
    return new Expression(this.roleVariablesByArn.getOrInsert(arn, `administrationRole${this.roleVariablesByArn.size + 1}`));
  }

  /** Accounts are listed by id, because a name can be changed or shared. The name follows as a comment. */
  private buildTargets(targets: Targets): object {
    const addNames = (ids?: string[]): unknown[] | undefined => ids?.map((id) => (
      this.accountNamesById.has(id) ? new Commented(id, JSON.stringify(this.accountNamesById.get(id))) : id
    ));
    return { ...targets, accounts: addNames(targets.accounts), excludedAccounts: addNames(targets.excludedAccounts) };
  }

  private importName(name: string): string {
    this.libraryImports.add(name);
    return name;
  }
}

function buildTemplate(path: string): Expression {
  return new Expression(`StackSetTemplate.fromFile(join(__dirname, ${formatString(path)}))`);
}

function omitIfEmpty<T extends object>(value: T): T | undefined {
  return Object.values(value).some((member) => member !== undefined) ? value : undefined;
}
