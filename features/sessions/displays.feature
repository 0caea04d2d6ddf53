Feature: Displays
  A notebook shows its last expression, its tables and its plots. A session collects these as the result's displays,
  and so does an ordinary call that asks. They need no writable context.

  Background:
    Given a read-only skill context

  Rule: The last expression and display() are shown, and only "return" gives a value

    @needs-sessions
    Scenario Outline: In a session, <language>: <code>
      Given a session
      When I run the <language> tool `<code>`
      Then the result has { success: true, value: <value>, displays: <displays> }

      Examples:
        | language   | code                                 | value | displays                         |
        | python     | display("a", [1]); 1 + 1             | null  | [text: "'a'", text: "[1]", text: "2"] |
        | python     | "é"; 1 + 1 ; # hidden                | null  | []                               |
        | python     | print(1)                             | null  | []                               |
        | python     | return 5                             | 5     | []                               |
        | javascript | display({ a: 1 }); 1 + 1;            | null  | [text: "{ a: 1 }", text: "2"]    |
        | javascript | Promise.resolve('a')                 | null  | [text: "'a'"]                    |
        | javascript | [].push(1);                          | null  | []                               |
        | javascript | setTimeout(() => {}, 1) | null | [] |
        | bash       | true                                 | null  | []                               |

    Scenario Outline: An ordinary call in <language> shows only if it asks
      When I run the <language> tool `6 * 7`
      Then the result has { success: true, displays: <absent> }
      Given the call has { display: true }
      When I execute the inline tool
      Then the result has { value: null, displays: [text: "42"], state: <absent> }

      Examples:
        | language   |
        | python     |
        | typescript |

    @needs-sessions
    Scenario: A session's call can do without
      Given a session
      And the call has { display: false }
      When I run the python tool `display(1); 2`
      Then the result has { stdout: "1\n", displays: <absent> }

  Rule: An object says how it looks

    Background:
      Given the call has { display: true }

    Scenario: Each form that it offers is taken, and one that fails is left out
      Given a python tool:
        """
        class Badge:
            def __repr__(self): return "badge"
            def _repr_png_(self): return b"abc", {"width": 1}
            def _repr_html_(self): return "<b>x</b>"
            def _repr_markdown_(self): return "**x**"
            def _repr_svg_(self): return "<svg/>"
            def _repr_jpeg_(self): raise OSError

        display(Badge(), Badge)
        """
      When I execute the inline tool
      Then the result's displays.0 is { text: badge, png: YWJj, html: <b>x</b>, markdown: "**x**", svg: <svg/> }
      And the result's displays.1 is { text: "<class '__main__.Badge'>" }

    Scenario: IPython's display is ours
      Given the file "IPython/display.py" with "display = print"
      And the file "IPython/__init__.py" with ""
      When I run the python tool `from IPython.display import display; display(1)`
      Then the result has { stdout: "", displays: [text: "1"] }

    Scenario: In JavaScript too, where the bytes of a picture are one
      When I run the javascript tool `display({ _repr_html_: () => '<hr>' }, Buffer.from('89504e470d0a1a0a', 'hex'))`
      Then the result has { displays: [html: <hr>, png: iVBORw0KGgo=] }

  @needs-pandas @needs-sessions @slow @every-backend
  Rule: Tables, plots and pictures

    Scenario: A notebook's usual steps
      Given an executor with { interpreters: { python: /usr/bin/python3 } }
      And a session
      When I run the python tool `import pandas as pd; df = pd.DataFrame({"a": range(1000), "b": 0.5}); df`
      Then the result has { displays: [{ text: "…a …b…999…[1000 rows x 2 columns]", html: "…<table…" }] }
      And the result's displays.0.text lacks "500"
      When I run the python tool `df.head()`
      Then the result has { displays: [text: "…[5 rows x 2 columns]"] }
      When I run the python tool `df;`
      Then the result's displays is []
      When I run the python tool `import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.figure(); df.plot(ax=plt.gca())`
      Then the result has { stderr: "", displays: [png: iVBOR…, png: iVBOR…] }
      When I run the python tool `plt.plot([1]); plt.show(); display(1); figure = plt.figure(); plt.plot([2]); figure`
      Then the result has { stderr: "", displays: [png: iVBOR…, text: "1", png: iVBOR…] }
      When I run the python tool `plt.plot([1]); display(plt.gcf()); plt.gcf().show(); return len(plt.gca().lines)`
      Then the result has { value: 1, displays: [png: iVBOR…, png: iVBOR…] }
      When I run the python tool `plt.plot([1]); display(plt.gcf()); plt.plot([2, 1]); plt.show()`
      Then the result has { displays: [png: iVBOR…, png: iVBOR…] }
      When I run the python tool `[plt.pie([1]), plt.boxplot([1])]`
      Then the result has { displays: [png: iVBOR…] }
      When I run the python tool `df.groupby("b").plot()`
      Then the result has { displays: [png: iVBOR…] }
      When I run the python tool `plt.xticks([0])`
      Then the result has { displays: [png: iVBOR…] }
      When I run the python tool `from PIL import Image; Image.new("I;16", (1, 1), 300)`
      Then the result has { displays: [png: iVBORw0KGgoAAAANSUhEUgAAAAEAAAABEAAAAA…] }
      When I run the python tool `plt.title("$5_a_b$");`
      Then the result has { success: true, displays: [text: "…ValueError…"], notices: ["…could not be shown…"] }
      When I run the python tool `from PIL import Image; Image.new("CMYK", (2, 2)).show(); Image.new("RGB", (2, 2))`
      Then the result has { displays: [png: iVBOR…, png: iVBOR…] }
      When I run the python tool `import os; df.a @ df.a; os.abort()`
      Then the result's state is restored
      Given no session
      And the call has { display: true }
      When I run the python tool `import matplotlib; matplotlib.use("Agg"); import matplotlib.pyplot as plt; plt.plot([1]); plt.show(); plt.bar(1, 2)`
      Then the result has { stderr: "", displays: [png: iVBOR…, png: iVBOR…] }

  Rule: Their number and size are capped, with a notice

    Background:
      Given the call has { display: true }

    Scenario Outline: Too many in <language>
      When I run the <language> tool `<code>`
      Then the result has { success: true, notices: ["…first 50…"] }
      And the result's displays.length is 50

      Examples:
        | language   | code                                        |
        | python     | for n in range(5000): display(n)            |
        | javascript | for (let n = 0; n < 5000; n++) display(n)   |

    Scenario: Too large
      When I run the python tool `display(type("Big", (), {"_repr_png_": lambda _: bytes(2**25), "__repr__": lambda _: "big"})(), "x" * 10**6)`
      Then the result has { success: true, displays: [{ text: big, png: <absent> }, text: "'x…characters left out…x'"], notices: ["…cut…"] }

    Scenario Outline: A cut in <language> splits no character
      When I run the <language> tool `display(<text>)`
      Then the result has { displays: [text: "…😀[... …characters left out ...]😀…"] }

      Examples:
        | language   | text                                                            |
        | python     | "😀" * 30000                                                    |
        | javascript | { [require('util').inspect.custom]: () => 'a' + '😀'.repeat(30000) + 'a' } |
