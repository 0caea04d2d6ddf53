Feature: Copies of large directories
  Under Landlock, a directory of more than 200 paths is not walked for each call. The kernel says which paths changed,
  in the directory and in its copy. Where it cannot say, the walk is back.

  Background:
    Given the file "docs/deep/old.txt" with "old"
    And the file "notes.txt" with "first"
    And someone runs `mkdir more; cd more; touch $(seq 300)`

  @needs-landlock
  Rule: A call costs what changed

    @old-kernel
    Scenario: Files that nobody touched are not looked at
      Given a followed copy under landlock
      Then a call that writes a file looks at nothing in "more"

    Scenario: Nor are they in a draft
      Given a followed copy under landlock
      And a draft
      And I write "second" to "notes.txt"
      Then a call that writes a file looks at nothing in "more"

    Scenario: A helper that died is replaced, and what it missed is found
      Given a followed copy under landlock
      When the feed's helper is killed
      And someone runs `printf second > notes.txt`
      And I run the python tool `print(open("notes.txt").read())`
      Then the call prints "second"
      And a call that writes a file looks at nothing in "more"

    Scenario: Calls that follow each other at once share one copy
      Given an executor with { isolation: landlock }
      And a writable skill context
      Then five calls in a row find the same copy of "notes.txt"

    Scenario: A small directory starts no helper
      Given someone runs `rm -r more`
      And a followed copy under landlock
      Then no helper feeds changes

  Rule: No write of a tool is missed, or left for the next call

    @needs-landlock
    Scenario Outline: A tool writes <how>
      Given a followed copy under landlock
      And the call has { commit: never }
      When I run the python tool `import mmap, os; tmp = os.environ["TMPDIR"]; <code>`
      Then the changes are "<changes>"
      And the next call sees the directory as it is

      Examples:
        | how                                  | code                                                                                                                     | changes                                         |
        | through a mapping                    | f = open("notes.txt", "r+b"); m = mmap.mmap(f.fileno(), 0); f.close(); m[:1] = b"F"; os._exit(0)                         | modified notes.txt                              |
        | through a link in its scratch space  | os.link("notes.txt", tmp + "/x"); open(tmp + "/x", "w").write("!"); os.remove(tmp + "/x")                                | modified notes.txt                              |
        | in a folder that is away for a while | os.rename("docs", tmp + "/d"); open(tmp + "/d/deep/old.txt", "w").write("!"); os.rename(tmp + "/d", "docs")              | modified docs/deep/old.txt                      |
        | in new folders                       | os.makedirs("a/b"); open("a/b/c", "w")                                                                                   | added a, added a/b, added a/b/c                 |
        | in a folder that it then closes      | open("docs/deep/old.txt", "w"); os.chmod("docs/deep", 0)                                                                 | modified docs/deep, modified docs/deep/old.txt  |
        | by truncating a path                 | os.truncate("notes.txt", 1)                                                                                              | modified notes.txt                              |
        | a link where a folder was            | os.rename("docs/deep", tmp + "/d"); os.symlink("../more", "docs/deep")                                                   | modified docs/deep, deleted docs/deep/old.txt   |

    @needs-second-file-system
    Scenario Outline: A tool writes through a mapping on a tmpfs, where that moves no time, among <count> paths
      Given the state folder lies on a tmpfs
      And someone runs `<preparation>`
      And a followed copy
      And the call has { commit: never }
      When I run the python tool `import mmap; f = open("notes.txt", "r+b"); m = mmap.mmap(f.fileno(), 0); m[0] -= 32`
      Then the changes are "modified notes.txt"
      And the next call sees the directory as it is

      Examples:
        | count | preparation |
        | few   | rm -r more  |
        | many  | :           |

    @every-backend
    Scenario: A tool writes through a link that it removes again
      Given a followed copy
      When I run the python tool `import os; os.link("notes.txt", "docs/x"); open("docs/x", "w").write("!"); os.remove("docs/x")`
      Then the changes are "modified notes.txt"

    @needs-landlock
    Scenario: A tool writes in folders that an earlier call renamed
      Given a followed copy under landlock
      And I run the python tool `import os; os.rename("docs", "texts"); os.makedirs("docs/deep")`
      When I run the python tool `open("texts/deep/old.txt", "w"); open("docs/deep/new", "w")`
      Then the changes are "added docs/deep/new, modified texts/deep/old.txt"

    @needs-landlock @slow
    Scenario: A tool writes after more events than the kernel keeps
      Given a followed copy under landlock
      And the feed's helper is stopped until its queue overflows in host.meanwhile()
      When I run the python tool `host.meanwhile(); open("notes.txt", "w"); host.resume()`
      Then the changes are "modified notes.txt"

    @needs-landlock
    Scenario: The helper dies in mid-call
      Given a followed copy under landlock
      And the feed's helper is killed in host.meanwhile()
      When I run the python tool `open("notes.txt", "w"); host.meanwhile(); open("new", "w")`
      Then the changes are "added new, modified notes.txt"

  @needs-landlock
  Rule: A call sees what others did to the directory

    @slow
    Scenario: One change after another
      Given a followed copy under landlock
      Then the next call sees the directory as it is after each of:
        | printf second > notes.txt                          |
        | mkdir -p a/b/c; printf new > a/b/c/d               |
        | printf newer > a/b/c/d                             |
        | mv a moved; mkdir -p a/b                           |
        | printf x > moved/b/c/d; printf y > a/b/e           |
        | mv docs {outside}; printf z > {outside}/docs/later |
        | mv {outside}/docs a/b; chmod 700 a                 |
        | printf again > a/b/docs/deep/old.txt               |
        | rm -r a; ln -s moved a                             |
        | ln notes.txt moved/twin                            |
        | printf through > moved/twin                        |
        | ln moved/twin {outside}/far                        |
        | printf afar > {outside}/far                        |
        | cd ..; mv app app-old; cp -a app-old app           |
        | printf anew > moved/b/c/d                          |

    Scenario: A file that was written through a mapping, once that is closed
      Given a followed copy under landlock
      When someone runs `python3 -c 'import mmap; f = open("notes.txt", "r+b"); mmap.mmap(f.fileno(), 0)[:1] = b"F"'`
      Then the next call sees the directory as it is

    Scenario: A change that raised no event is not overwritten, and the call after sees it
      Given a followed copy under landlock
      And someone runs `ln notes.txt {outside}/far; printf second > {outside}/far`
      When I run the python tool `open("notes.txt", "a").write("!")`
      Then the call fails with "conflict"
      And the next call sees the directory as it is

    Scenario: The same after a call that only read the file
      Given a followed copy under landlock
      And someone runs `ln notes.txt {outside}/far; printf second > {outside}/far`
      When I run the python tool `open("notes.txt").read()`
      Then the next call sees the directory as it is

    Scenario: A draft's files do not outlast it
      Given a followed copy under landlock
      And a draft
      And I run the python tool `import shutil; shutil.rmtree("docs"); open("new", "w"); open("notes.txt", "w")`
      When I run the python tool `import os; return sorted(os.listdir())`
      Then the call returns [more, new, notes.txt]
      When no draft
      Then the next call sees the directory as it is

    Scenario: A copy that was harmed between calls is mended
      Given a followed copy under landlock
      When something empties every "notes.txt" in the state folder
      And something deletes every "deep" in the state folder
      Then the next call sees the directory as it is

  @needs-landlock
  Rule: Where there is no feed, the walks remain

    @slow
    Scenario: The machine has no inotify watches left
      Given the host's machine has no inotify watches left
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true, staging: 'copy' });
        const executor = new InlineToolExecutor({ isolation: 'landlock', spares: 0 });
        for (const text of ['a', 'b', 'c']) {
          fs.writeFileSync(`${sandboxDir}/docs/in`, text);
          await executor.execute({ code: 'open("notes.txt", "a").write(open("docs/in").read())' }, context);
        }
        console.log(String(await context.read('notes.txt')));
        """
      Then the host prints "firstabc"

    @slow @needs-user-namespaces
    Scenario: Something is mounted in the directory between calls
      Given the host is started after `exec unshare -rm "$@"`
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true, staging: 'copy' });
        const executor = new InlineToolExecutor({ isolation: 'landlock', spares: 0 });
        const list = async () => (await executor.execute({ code: 'import os; return len(os.listdir("docs"))' }, context)).value;
        const before = await list();
        (await import('node:child_process')).execFileSync('mount', ['--bind', `${sandboxDir}/more`, `${sandboxDir}/docs`]);
        console.log(before, await list());
        """
      Then the host prints "1 300"
