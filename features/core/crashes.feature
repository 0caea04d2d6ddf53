Feature: Crashes and full disks
  Whatever happens in mid-commit, the tree ends up wholly old or wholly new, with nothing stray.

  Scenario Outline: A host is killed at each step
    Then a host killed at each step of a <action>, with its state on <place> file system, leaves the tree old or new

    Examples:
      | action | place    |
      | commit | the same |
      | revert | the same |
      | commit | another  |

  @needs-bwrap
  Scenario Outline: The disk fills at each step
    Then a <action> on a small tmpfs, with its state on <place> file system, is all or nothing however little room is left

    Examples:
      | action | place    |
      | commit | the same |
      | commit | another  |
      | revert | another  |
