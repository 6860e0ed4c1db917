package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, language Language, text string) *File {
	f, isWellFormed := Parse(language, text)
	require.True(t, isWellFormed, text)
	return f
}

func (f *File) spell(in Span) string { return f.text[f.tokens[in.First].start:f.tokens[in.Last].end] }

func TestCommentsAndStringsHaveNoNames(t *testing.T) {
	for language, texts := range map[Language][]string{
		Dart: {
			"// x\n", "/* /* x */ x */", `'x \' x'`, `r'\' ' x'`, `"${f('x', {1: "}"})} x"`, "'''\nx ' x\n'''", `'// ' "/*"`,
		},
		JavaScript: {
			"/* /* x */", "`x ${`x ${1}`} \n x`", "a = /x['/]x/g;", "a = b / c / d;", "return /x\"/;", `'${' + "x"`,
		},
	} {
		for _, text := range texts {
			f := parse(t, language, text+" x")
			assert.Equal(t, []Token{f.All().Last}, f.Named(f.All(), "x"), text)
		}
	}
}

func TestWhatDoesNotCloseIsRefused(t *testing.T) {
	for _, text := range []string{"f(", "f)", "(]", "'a\n'", "/* /* */", "'${", strings.Repeat("'${", 100_000)} {
		_, isWellFormed := Parse(Dart, text)
		assert.False(t, isWellFormed)
	}
}

func TestDartDeclarations(t *testing.T) {
	f := parse(t, Dart, `
		import 'a.dart';
		@Riverpod(keepAlive: true)
		final class A<T extends Map<int, T>> extends B with C {
			A(this.a) : b = {}, c = <int>{1}, super(() {}) { d = 1; }
			A.named() : this(1);
			@override
			(int, int) pair<R>() => (1, 2);
			final void Function(int a)? callback;
			late final Map<String, List<int>> table = {} as Map<String, List<int>>;
			int get size { return a < b ? 1 : 2; }
			bool operator ==(Object other) => true;
		}
		mixin M on A {}
		extension type const Id(int value) {}
		final provider = Provider((ref) { return 1; });
		void main() {}`)
	namesOf := func(all []Declaration) (names []string) {
		for _, d := range all {
			names = append(names, f.Text(d.Name))
		}
		return names
	}
	assert.Equal(t, []string{"A", "M", "Id", "provider", "main"}, namesOf(f.Declarations()))
	members := f.Members(f.Declarations()[0])
	assert.Equal(t, []string{"A", "named", "pair", "callback", "table", "size", "operator"}, namesOf(members))
	functions := f.FunctionsOf(members[0])
	require.Len(t, functions, 1)
	assert.Equal(t, "() {}", f.spell(functions[0].Span))
}

func TestVariablesThatAreDeclaredTogether(t *testing.T) {
	f := parse(t, Dart, `final Map<int, int> a = Triple<A, B, C>(x, y), b, c = {1, z};`)
	var names []string
	for _, d := range f.Declarations() {
		names = append(names, f.Text(d.Name))
		assert.Equal(t, "a", f.Text(d.FirstName))
	}
	assert.Equal(t, []string{"a", "b", "c"}, names)
}

func TestTypesOfVariables(t *testing.T) {
	for text, want := range map[string]string{
		"late final Cache<int, List<int>>? x;": "Cache",
		"Store a, x = Other();":                "Store",
		"final x = Cache<int, int>(2);":        "Cache",
		"var x = const Cache.empty()..fill();": "Cache empty",
		"final x = Cache().entries;":           "",
		"final x = [Cache()];":                 "",
	} {
		f := parse(t, Dart, text)
		all := f.Declarations()
		class, constructor := f.TypeOf(all[len(all)-1])
		assert.Equal(t, want, strings.TrimSpace(f.Text(class)+" "+f.Text(constructor)), text)
	}
}

func TestFunctionsAreToldFromWhatLooksLikeThem(t *testing.T) {
	f := parse(t, Dart, `
		if (a) { for (final b in c) {} }
		final kind = switch (a) { (1, 2) => 3, Point(:final x) when (x > 0) => () => 4, _ => 5 };
		switch (a) { case 1: run(() => 6); }
		run(a ? () => 7 : () async { await 8; }, (b) => Map<int, int>(), 9);
		void local() {}`)
	var found []string
	for _, function := range f.FunctionsIn(f.All()) {
		found = append(found, f.spell(function.Span))
	}
	assert.Equal(t, []string{"() => 4", "() => 6", "() => 7", "() async { await 8; }", "(b) => Map<int, int>()", "local() {}"}, found)
}

func TestUses(t *testing.T) {
	for text, want := range map[string]string{
		"a.listen<int>(x);":                "listen",
		"a..remove(y)..add(x);":            "add",
		"final l = Listener(onPause: x);":  "Listener onPause",
		"Shortcuts({Key.a: x});":           "Shortcuts",
		"a.b[1] ??= x;":                    "b",
		"f(() { return x; });":             "",
		"f(() => x);":                      "",
		"f(x: 1);":                         "",
		"a.addEventListener('b', x.toJS);": "addEventListener",
		"f(x.y);":                          "",
	} {
		f := parse(t, Dart, text)
		got := ""
		if value, isValue := f.ValueAt(f.Named(f.All(), "x")[0]); isValue {
			if use, found := f.UseOf(value); found {
				got = strings.TrimSpace(f.Text(use.Name) + " " + f.Text(use.Label))
			}
		}
		assert.Equal(t, want, got, text)
	}
}

func TestColumnsCountUTF16(t *testing.T) {
	f := parse(t, JavaScript, "\uFEFFa\r\n'😀é'; b")
	assert.Equal(t, "b", f.Text(f.TokenAt(2, 8)))
	assert.Equal(t, NoToken, f.TokenAt(2, 7))
	assert.Equal(t, NoToken, f.TokenAt(3, 1))
}

func TestALongLineIsQuotedAroundItsToken(t *testing.T) {
	f := parse(t, JavaScript, strings.Repeat("a();", 1000)+"here();"+strings.Repeat("b();", 1000))
	quote := f.Quote(f.Named(f.All(), "here")[0], false)
	assert.Regexp(t, `^….*a\(\);here\(\);b.*…$`, quote)
	assert.Less(t, len(quote), 300)
}

func FuzzParse(fuzz *testing.F) {
	fuzz.Add("class A<T> { A() : b = {} { c.listen((d) => '${e}'); } get f => g; operator [](h) {} }")
	fuzz.Add("class A { b = async c => /d/; #e() { this.f.on('g', this.h.bind(this)) } }")
	fuzz.Fuzz(func(_ *testing.T, text string) {
		// Each token is asked about, and each question may read through its whole expression.
		text = text[:min(len(text), 1000)]
		for _, language := range []Language{Dart, JavaScript} {
			f, isWellFormed := Parse(language, text)
			if !isWellFormed {
				continue
			}
			for _, d := range f.Declarations() {
				for _, member := range append(f.Members(d), d) {
					f.Quote(member.Name, true)
					f.FunctionsWithin(f.FunctionsOf(member))
				}
			}
			for t := range f.All().Tokens() {
				value, _ := f.ValueAt(t)
				if use, found := f.UseOf(value); found {
					f.Quote(use.Name, false)
					f.Mentions(use)
					f.Around(use)
				}
				f.IsDeclared(t)
				f.MethodsCalledOn(t)
				f.ConstructionAt(t)
			}
		}
	})
}
