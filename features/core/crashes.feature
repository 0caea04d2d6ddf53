Feature: Crashes and full disks
  A commit takes many steps, and the host may die or run out of room at any of them. Whatever happens, the directory
  ends up wholly old or wholly new, with nothing stray in it.

  Rule: The next open finishes or takes back a commit whose host died

    @slow
    Scenario Outline: A host is killed at each step
      Then a host killed at each step of a <action>, with its state on <place> file system, leaves the tree old or new

      Examples:
        | action | place    |
        | commit | the same |
        | revert | the same |
        | commit | another  |

    @needs-strace @slow
    Scenario Outline: Bytes reach the disk before the renames that a power cut could leave without them
      Then with its state on <place> file system, a commit of `<code>` does "<order>"

      Examples:
        | place    | code                             | order                                                              |
        | the same | open("edited", "w").write("new") | sync 0.next, sync commit.json, change, applied                     |
        | the same | os.rename("edited", "moved")     | sync 1.next, sync commit.json, change, change, applied             |
        | the same | open("added", "w").write("new")  | change, applied                                                    |
        | another  | open("edited", "w").write("new") | sync 0.next, sync commit.json, change, applied, sync journal, tidy |

  Rule: A commit that runs short of something changes nothing, and works once there is enough

    @needs-bwrap @slow
    Scenario Outline: The disk fills at each step
      Then a <action> on a small tmpfs, with its state on <place> file system, is all or nothing however little room is left

      Examples:
        | action | place    |
        | commit | the same |
        | commit | another  |
        | revert | another  |

    @every-backend @slow
    Scenario Outline: The host runs short of descriptors
      Then however few descriptors are left for <work>, it lands whole or ends as internal, and works once there are more

      Examples:
        | work                      |
        | the end of a call         |
        | a draft's diff and commit |
        | a revert                  |
