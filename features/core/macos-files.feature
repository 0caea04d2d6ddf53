Feature: The ways of macOS with files and sockets
  macOS differs from Linux in ways that could cost a commit its files. These scenarios run on Linux, in a host whose
  file calls are made to behave as xnu's do. They do not test macOS.

  Rule: No file is lost where names ignore letter case

    @slow
    Scenario Outline: A rename that changes only letter case
      Given the file "docs/readme" with "first"
      And the host ignores letter case in file names
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true, staging: 'copy' });
        const executor = new InlineToolExecutor({ isolation, spares: 0 });
        const look = () => fs.readdirSync(sandboxDir, { recursive: true }).join('+');
        const { id, error } = await executor.execute({ code: 'import os; os.rename("<from>", "<to>")' }, context);
        const renamed = error?.code ?? look();
        await executor.execute({ code: 'pass' }, context);
        await context.tracker.revert(id);
        const { value } = await executor.execute({ code: 'import glob; return glob.glob("*/*")' }, context);
        console.log(renamed, look(), String(value));
        """
      Then the host prints "<tree> docs+docs/readme docs/readme"

      Examples:
        | from        | to          | tree             |
        | docs/readme | docs/README | docs+docs/README |
        | docs        | Docs        | Docs+Docs/readme |

    @slow
    Scenario: Taking back such a rename before it began does not remove the only copy
      Given the file "readme" with "first"
      And the host ignores letter case in file names
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true, staging: 'copy' });
        const { renameSync } = fs;
        fs.renameSync = (from, to) => (to.endsWith('.old') ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to));
        await new InlineToolExecutor({ isolation, spares: 0 }).execute({ code: 'import os; os.rename("readme", "README")' }, context);
        """
      And a host runs:
        """
        const isPending = () => fs.readdirSync(process.env.XDG_STATE_HOME, { recursive: true }).some((path) => path.endsWith('/pending'));
        const wasPending = isPending();
        await SkillContext.open({ sandboxDir });
        console.log(wasPending, isPending());
        """
      Then the host prints "true false"
      And "readme" holds "first"

  Rule: A link stays a link

    @slow
    Scenario: A link is replaced and put back as a link, though link() follows it
      Given the file "a" with "first"
      And the link "link" to "a"
      And the host follows symbolic links in link()
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true });
        const { renameSync } = fs;
        fs.renameSync = (from, to) => renameSync(from.endsWith('/pending') && to.endsWith('/applied') ? '' : from, to);
        const code = 'import os; os.remove("link"); os.symlink("b", "link")';
        const { error } = await new InlineToolExecutor({ isolation }).execute({ code }, context);
        console.log(error.code, fs.readlinkSync(`${sandboxDir}/link`));
        """
      Then the host prints "internal a"

  Rule: Hosts can tell which of them are alive, by the sockets that a Mac has

    @slow
    Scenario: A state folder whose path is too long for a socket
      Given the host takes itself for a Mac
      When a host runs:
        """
        const stateDir = `${process.env.XDG_STATE_HOME}/${'long'.repeat(30)}`;
        const context = await SkillContext.open({ sandboxDir, stateDir });
        await context.write('a', 'first');
        const [id] = fs.readdirSync(`${stateDir}/hosts`);
        console.log(fs.statSync(`${stateDir}/hosts/${id}/alive`).isSocket());
        await context.close();
        """
      Then the host prints "true"

    Scenario: A refused connection is a dead host only if its process is gone too
      Given the host takes itself for a Mac
      When a host runs:
        """
        const hosts = `${process.env.XDG_STATE_HOME}/inline-tool-executor/hosts`;
        const [busy, dead] = [process.pid, 0xffffff].map((pid) => `${pid.toString(16).padStart(6, '0')}000000`);
        for (const id of [busy, dead]) {
          fs.mkdirSync(`${hosts}/${id}`, { recursive: true });
          // Linux refuses a connection to a plain file.
          fs.writeFileSync(`${hosts}/${id}/alive`, '');
        }
        await SkillContext.open({ sandboxDir });
        console.log([busy, dead].map((id) => fs.existsSync(`${hosts}/${id}`)).join());
        """
      Then the host prints "true,false"
