import { awscdk, javascript } from 'projen';

const sdkClients = ['cloudformation', 'cloudwatch', 'organizations', 'dynamodb', 'sfn', 's3', 'secrets-manager', 'ssm', 'sts']
  .map((client) => `@aws-sdk/client-${client}`);

const toolDirectories = ['lambda', 'cli', 'simulator', 'bench', 'examples', 'scripts'];

const project = new awscdk.AwsCdkConstructLibrary({
  name: 'cdk-ordered-stacksets',
  description: 'Deploy CloudFormation StackSets in ordered waves, with every instance verified',
  keywords: ['cloudformation', 'stacksets', 'organizations', 'landing-zone-accelerator'],
  author: 'The cdk-ordered-stacksets authors',
  // jsii requires addresses. Each example.com here is a placeholder until the project has a public home.
  authorAddress: 'https://example.com/cdk-ordered-stacksets',
  authorOrganization: true,
  repositoryUrl: 'https://example.com/cdk-ordered-stacksets.git',
  stability: 'experimental',
  license: 'Apache-2.0',
  defaultReleaseBranch: 'main',

  projenrcTs: true,
  packageManager: javascript.NodePackageManager.NPM,
  // The simulator reads uploaded assets with zlib.ZipBuffer, which 26.8.0 added.
  minNodeVersion: '26.8.0',
  // The oldest peers, which integ/packaging.test.ts installs. Before 2.110.0 a function cannot be given its log group.
  cdkVersion: '2.110.0',
  constructsVersion: '10.0.5',
  peerDependencyOptions: { pinnedDevDependency: false },
  jsiiVersion: '~6.0.25',
  // jsii and typescript-eslint reject TypeScript 7.
  typescriptVersion: '~6.0.3',
  // The library requires Node.js 26, so it may use the newest built-ins.
  tsconfig: { compilerOptions: { lib: ['esnext'] } },

  srcdir: 'lib',
  libdir: 'dist-lib',
  // For built-ins of Node.js 26 such as Map.groupBy. jsii accepts only es2022, es2023 and esnext.
  tsconfig: { compilerOptions: { lib: ['esnext'] } },
  sampleCode: false,
  github: false,
  release: false,
  depsUpgrade: false,
  lambdaAutoDiscover: false,
  edgeLambdaAutoDiscover: false,
  singletonLambdaAutoDiscover: false,
  lambdaExtensionAutoDiscover: false,
  integrationTestAutoDiscover: false,

  publishToPypi: { distName: 'cdk-ordered-stacksets', module: 'cdk_ordered_stacksets' },
  publishToNuget: { packageId: 'Cdk.OrderedStackSets', dotNetNamespace: 'Cdk.OrderedStackSets' },
  publishToMaven: { mavenGroupId: 'com.example', mavenArtifactId: 'cdk-ordered-stacksets', javaPackage: 'com.example.orderedstacksets' },
  publishToGo: { moduleName: 'example.com/cdk-ordered-stacksets-go' },

  bin: { 'ordered-stacksets': 'dist-tools/cli.js' },
  // js-yaml 5 and `yaml` reject a flow sequence that is closed at its key's indentation, which CloudFormation and LZA accept.
  bundledDeps: ['js-yaml@^4.4.2', 'fastest-levenshtein@^1.0.16'],
  devDeps: [
    ...sdkClients,
    // These two match the schema version of aws-cdk-lib below. With a second version in the tree, "npm ci" omits the one that jsii needs.
    '@aws-cdk/cloud-assembly-api@~3.1.0',
    '@aws-cdk/cloud-assembly-schema@^55.7.0',
    '@aws-cdk/cloudformation-diff',
    '@aws-sdk/credential-provider-env',
    '@aws-sdk/credential-provider-node',
    '@aws-sdk/credential-providers',
    '@aws-sdk/xml-builder',
    '@aws/cloudformation-validate',
    '@smithy/core',
    '@stylistic/eslint-plugin',
    '@swc/core',
    '@swc/jest',
    '@types/aws-lambda',
    '@types/js-yaml@^4',
    '@types/node@^26',
    '@types/jest',
    'asl-validator',
    // Later releases write version 56 of the cloud assembly schema, which the latest @aws-cdk/integ-runner (2.208.0) cannot read.
    // The release must also be in the peer range of @aws-cdk/integ-tests-alpha in integ/package.json.
    'aws-cdk-lib@2.278.0',
    'cdk-nag',
    'commander',
    'commonmark',
    'esbuild',
    'eslint',
    'eslint-import-resolver-typescript',
    'eslint-plugin-import-x',
    'fast-check',
    'jest',
    'p-limit',
    'rollup',
    'rollup-plugin-dts',
    'tsx',
    'typescript-eslint',
    'zod',
  ],

  // projen's own components pin eslint 9 and ts-jest. See eslint.config.mjs and jest.config.mjs.
  eslint: false,
  jest: false,
  gitignore: [
    '/assets/', '/dist-tools/', 'cdk.out/', '/.cache/', 'cdk-integ.out.*/',
    // A snapshot is compared without its bundled code, and without the files that hold a machine's paths.
    ...['asset.*', 'tree.json', 'validation-report.json'].map((files) => `/integ/**/*.snapshot/${files}`),
  ],
});

project.package.addField('main', 'dist-lib/index.js');
project.package.addField('types', 'dist-lib/index.d.ts');
project.package.addField('exports', {
  '.': { types: './dist-lib/index.d.ts', default: './dist-lib/index.js' },
  './testing': { types: './dist-tools/testing.d.ts', default: './dist-tools/testing.js' },
  './package.json': './package.json',
  './.jsii': './.jsii',
});
// For projects whose module resolution does not read `exports`.
project.package.addField('typesVersions', { '*': { testing: ['dist-tools/testing.d.ts'] } });
for (const directory of [...toolDirectories, 'integ', '.ci', '.cache']) project.addPackageIgnore(`/${directory}/`);
project.npmignore!.exclude('cdk.out/', '/*.config.mjs');
project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');

// projen drops this one from `devDeps`.
project.addDevDeps('constructs@^10.8.1');

// jsii compiles lib/ alone. The other source directories are bundled by esbuild, which checks no types.
const toolsConfig = new javascript.TypescriptConfig(project, {
  fileName: 'tsconfig.tools.json',
  extends: javascript.TypescriptConfigExtends.fromPaths(['./tsconfig.json']),
  compilerOptions: { noEmit: true, rootDir: '.', lib: ['esnext'], target: 'esnext', module: 'node20', types: ['node'] },
  include: ['lib', ...toolDirectories].map((directory) => `${directory}/**/*.ts`),
});
project.addTask('typecheck', { description: 'Type-check all source directories', exec: `tsc -p ${toolsConfig.fileName}` });

// For editors and eslint. CI does not type-check the tests.
for (const directory of ['test', 'integ']) {
  project.tryRemoveFile(`${directory}/tsconfig.json`);
  new javascript.TypescriptConfig(project, {
    fileName: `${directory}/tsconfig.json`,
    extends: javascript.TypescriptConfigExtends.fromPaths([`../${toolsConfig.fileName}`]),
    compilerOptions: { rootDir: '..', types: ['node', 'jest'] },
    include: ['**/*.ts'],
    exclude: ['node_modules'],
  });
}

project.addTask('lint', { description: 'Run eslint; append "-- --fix" to fix style', exec: 'eslint --max-warnings 0', receiveArgs: true });

const bundleTask = project.addTask('bundle', { description: 'Bundle the Lambda, the command and the simulator', exec: 'tsx scripts/bundle.ts' });
// jsii would have the library developed against its oldest peers.
project.compileTask.reset('jsii --silence-warnings=reserved-word --silence-warnings=JSII6');
project.compileTask.spawn(bundleTask);
// One file, without the simulator's internals: their types come from SDK packages that users do not have.
project.compileTask.exec(`rollup simulator/testing.ts --silent --plugin "dts={tsconfig:'${toolsConfig.fileName}'}" --file dist-tools/testing.d.ts`);
project.testTask.reset();
project.testTask.spawn(bundleTask);
project.testTask.exec('jest', { receiveArgs: true });

project.addTask('integ', {
  description: 'Test against outside programs, after "npm run compile" and integ/install.sh',
  exec: 'jest --config integ/jest.config.mjs',
  receiveArgs: true,
});
project.addTask('integ:snapshot', {
  description: 'Rewrite the snapshot of the test for a real organization, without deploying it',
  cwd: 'integ/real-organization',
  env: {
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
    AWS_EC2_METADATA_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    // Stack traces would put a machine's paths in the snapshot.
    CDK_DISABLE_STACK_TRACE: 'true',
  },
  exec: 'npx integ-runner --dry-run --update-on-failed',
});

// There is no `prepare` script, because npm treats it as an install script of the published package. npm runs `dependencies` only in this
// project's own directory, after it changes node_modules. That includes the temporary clone from which it installs a git URL.
project.setScript('dependencies', 'projen compile');
project.setScript('prepack', 'projen compile');

// These work in a fresh clone, where projen is not installed yet.
const afterSetup = (command: string): string => `node scripts/install.mjs && tsx scripts/bundle.ts && ${command}`;
project.setScript('test', afterSetup('jest'));
project.setScript('test:quick', afterSetup('jest --selectProjects unit'));
project.setScript('bench', afterSetup('tsx bench/main.ts'));
project.setScript('example', afterSetup('tsx scripts/example.ts'));

project.synth();
