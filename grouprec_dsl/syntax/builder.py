"""Turns one statement's parse tree into AST nodes: a method for each rule of the grammar.

The grammar is looser than the language in places, so that the refusals here can say what to write instead.
"""

from collections.abc import Sequence
from typing import Any, cast

from lark import Token, Tree

from grouprec_dsl.diagnostics import GrcError, Span, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.corrections import Edit, write
from grouprec_dsl.syntax.limits import MAX_DEPTH
from grouprec_dsl.syntax.literals import read_date, read_number, refuse_commas_in_numbers
from grouprec_dsl.syntax.nodes import Column, Expression, Number, Quantity, Share, Text
from grouprec_dsl.syntax.tokens import unquote, usual_sign

_QUANTITIES = {"LEAST": "at least", "MOST": "at most", "MORE": "more than", "FEWER": "fewer than"}


def too_deep(span: Span) -> GrcError:
    return error(span, f"this is nested more than {MAX_DEPTH} levels deep", "name parts of it with `let`")


class Builder:
    def __init__(self, statement: Span) -> None:
        self.statement = statement

    def build(self, tree: Tree[Token] | Token | None, depth: int = 0) -> Any:
        if not isinstance(tree, Tree):
            return tree and self._leaf(tree)
        span = self._span(tree.meta.start_pos, tree.meta.end_pos)
        if depth > MAX_DEPTH:
            raise too_deep(span)
        return getattr(self, tree.data)(span, *[self.build(child, depth + 1) for child in tree.children])

    def _leaf(self, token: Token) -> nodes.Node | Token:
        match token.type:
            case "NUMBER":
                return read_number(self._span_of(token))
            case "DATE":
                return read_date(self._span_of(token), self.statement)
            case "TEXT":
                return Text(unquote(token.value), span=self._span_of(token))
            case "TRUE" | "FALSE":
                return nodes.Boolean(token.type == "TRUE", span=self._span_of(token))
        return token

    def _span(self, start: int, end: int) -> Span:
        return Span(self.statement.source, self.statement.start + start, self.statement.start + end)

    def _span_of(self, token: Token) -> Span:
        start = token.start_pos or 0
        return self._span(start, start + len(token))

    def _refusal(self, span: Span, message: str, *replacements: str) -> GrcError:
        return error(span, message, write(self.statement, *(Edit(span.start, span.end, new) for new in replacements)))

    # Set-up

    def table(self, span: Span, role: Token, path: Text, *options: tuple[Token, Any]) -> nodes.TableFrom:
        given: dict[str, Any] = {}
        for word, value in options:
            name = "side_tables" if word.type == "WITH" else _keyword(word)
            if name in given:
                hint = 'list side tables together: `with "a.csv", "b.csv"`' if word.type == "WITH" else "keep one"
                raise error(self._span_of(word), f"`{word}` is given twice", hint)
            if word.type in ("KEY", "WITH") and role.type in ("SCORES", "RATINGS"):
                raise error(self._span_of(word), f"`{word}` applies to users and items, not to {_keyword(role)}")
            given[name] = value
        return nodes.TableFrom(_keyword(role), path, **given, span=span)

    def option(self, span: Span, word: Token, value: object) -> tuple[Token, object]:
        return word, value

    def constraints_from(self, span: Span, _: Token, column: Column) -> nodes.ConstraintsFrom:
        return nodes.ConstraintsFrom(column, span=span)

    def item(self, span: Span, _: Token, key: Text) -> nodes.Item:
        return nodes.Item(key, (), span=span)

    def attribute(self, span: Span, name: Column, _: Token, value: Expression) -> nodes.Attribute:
        return nodes.Attribute(name.name, value, span=span)

    def let(self, span: Span, _let: Token, name: Column, _equals: Token, value: Expression) -> nodes.Let:
        return nodes.Let(name.name, value, span=span)

    def choose(self, span: Span, size: Quantity | Number | Share, _: Token, item: Text | None) -> nodes.Choose:
        match size:
            case Number(value) | Quantity("exactly", (Number(value),)):
                fewest, most = int(value), int(value)
            case Quantity("at most", (Number(value),)):
                fewest, most = 1, int(value)
            case Quantity("between", (Number(low), Number(high))):
                fewest, most = int(low), int(high)
            case _:
                hint = "write `choose 8 users`, `choose at most 8 users` or `choose between 6 and 8 users`"
                raise error(size.span, f"`{size.span.text}` cannot be the size of a group", hint)
        if most == 0:
            raise error(size.span, "a group has at least one member", "choose 1 user or more")
        if fewest == 0:
            raise self._refusal(size.span, "a group has at least one member", f"at most {most}")
        return nodes.Choose(fewest, most, item, span=span)

    def objective(self, span: Span, direction: Token, value: Expression) -> nodes.Objective:
        return nodes.Objective(_keyword(direction), value, span=span)

    # Blocks, as yet without their bodies

    def user_block(self, span: Span, _: Token, key: Text) -> nodes.UserBlock:
        return nodes.UserBlock(key, (), span=span)

    def users_where(self, span: Span, _: Token, condition: Expression) -> nodes.UsersWhere:
        return nodes.UsersWhere(condition, (), span=span)

    def every_user(self, span: Span, *_: Token) -> nodes.EveryUser:
        return nodes.EveryUser((), span=span)

    # Constraints

    def prefer(self, span: Span, wish: nodes.HardConstraint, word: Token | None, amount: Number) -> nodes.Prefer:
        if word is None:
            return nodes.Prefer(wish, span=span)
        if word.type == "PRIORITY":
            return nodes.Prefer(wish, priority=int(self._whole(amount, "a priority").value), span=span)
        if amount.value == 0:
            hint = "for a preference that only breaks ties, write `priority 0`"
            raise error(amount.span, "a preference must be worth more than 0", hint)
        return nodes.Prefer(wish, worth=amount.value, span=span)

    def condition(self, span: Span, condition: Expression) -> nodes.Condition:
        return nodes.Condition(condition, span=span)

    def everyone(self, span: Span, _: Token, condition: Expression) -> nodes.Everyone:
        return nodes.Everyone(condition, span=span)

    def others(self, span: Span, _: Token, condition: Expression) -> nodes.Others:
        return nodes.Others(condition, span=span)

    def include(
        self,
        span: Span,
        quantity: Quantity | Number | Share,
        others: bool,
        _: Token | None,
        condition: Expression | None,
        per: tuple[Column, ...] | None,
    ) -> nodes.Include:
        if not isinstance(quantity, Quantity):
            typed = quantity.span.text
            message = f"`include {typed}` could mean at least, at most or exactly {typed}"
            raise self._refusal(quantity.span, message, f"at least {typed}", f"exactly {typed}")
        return nodes.Include(quantity, condition, per or (), others, span=span)

    def exclude(self, span: Span, _exclude: Token, others: bool, _with: Token, condition: Expression) -> nodes.Exclude:
        return nodes.Exclude(condition, others, span=span)

    def include_keys(self, span: Span, keys: tuple[Text, ...]) -> nodes.IncludeKeys:
        return nodes.IncludeKeys(keys, span=span)

    def exclude_keys(self, span: Span, _: Token, keys: tuple[Text, ...]) -> nodes.ExcludeKeys:
        return nodes.ExcludeKeys(keys, span=span)

    def whom(self, span: Span, word: Token, *_: Token) -> bool:
        return word.type == "OTHERS"

    def quantity(self, span: Span, *parts: Any) -> Quantity | Number | Share:
        """A bare amount stays as it is: `choose` takes one, and `include` refuses it."""
        amounts = tuple(
            self._whole(part, "a count of users") if isinstance(part, Number) else part
            for part in parts
            if isinstance(part, Number | Share)
        )
        if not isinstance(parts[0], Token):
            return amounts[0]
        match amounts:
            case (Number(low), Number(high)) | (Share(low), Share(high)) if low > high:
                raise self._reversed(span, *amounts)
        kind = _QUANTITIES.get(parts[0].type) if amounts else None
        return Quantity(cast(Any, kind or _keyword(parts[0])), amounts, span=span)

    def share(self, span: Span, percent: Number) -> Share:
        if percent.value > 100:
            raise error(span, "a share of the group cannot be over 100%")
        return Share(percent.value, span=span)

    def _whole(self, number: Number, what: str) -> Number:
        if number.value % 1 == 0:
            return Number(number.value.to_integral_value(), span=number.span)
        below = int(number.value)
        has_of = number.span.source.text[number.span.end : self.statement.end].lower().split()[:1] == ["of"]
        share = f"{(number.value * 100).normalize():f}%" + ("" if has_of else " of")
        is_share = below == 0 and self.statement.text.lower().startswith("include")
        options = [share] if is_share else [str(each) for each in (below, below + 1) if each]
        raise self._refusal(number.span, f"{what} is a whole number", *options)

    def _reversed(self, span: Span, low: nodes.Node, high: nodes.Node) -> GrcError:
        return self._refusal(span, "this range is empty: the lower end comes first", f"between {high} and {low}")

    def texts(self, span: Span, *parts: nodes.Node) -> tuple[nodes.Node, ...]:
        return parts

    headers = texts

    # Expressions

    def column(self, span: Span, word: Token) -> Column:
        return Column(unquote(word.value) if word.type == "QUOTED_NAME" else word.value, span=span)

    header = column

    def my_column(self, span: Span, _: Token, column: Column) -> nodes.MyColumn:
        return nodes.MyColumn(column.name, span=span)

    def item_attribute(self, span: Span, _: Token, column: Column) -> nodes.ItemAttribute:
        return nodes.ItemAttribute(column.name, span=span)

    def conditional(self, span: Span, condition: Expression, then: Expression, otherwise: Expression) -> nodes.If:
        return nodes.If(condition, then, otherwise, span=span)

    def disjunction(self, span: Span, *operands: Expression) -> nodes.Or:
        return nodes.Or(operands, span=span)

    def conjunction(self, span: Span, *operands: Expression) -> nodes.And:
        return nodes.And(operands, span=span)

    def logical_not(self, span: Span, operand: Expression) -> nodes.Not:
        return nodes.Not(operand, span=span)

    def comparison(self, span: Span, *parts: Any) -> nodes.Compare | nodes.Chain:
        operands, signs = parts[::2], _signs(parts[1::2])
        if len(signs) == 1:
            return nodes.Compare(operands[0], signs[0], operands[1], span=span)
        if len(signs) == 2 and ({*signs} <= {"<", "<="} or {*signs} <= {">", ">="}):
            return nodes.Chain(operands[0], signs[0], operands[1], signs[1], operands[2], span=span)
        pairs = " and ".join(str(nodes.Compare(*each)) for each in zip(operands, signs, operands[1:], strict=False))
        raise self._refusal(span, "only two comparisons that point the same way can be chained", pairs)

    def between(self, span: Span, value: Expression, word: Token, low: Expression, high: Expression) -> nodes.Between:
        ends = _literal(low), _literal(high)
        if ends[0] is not None and type(ends[0]) is type(ends[1]) and ends[0] > ends[1]:
            raise self._reversed(Span(span.source, self._span_of(word).start, span.end), low, high)
        return nodes.Between(value, low, high, span=span)

    def membership(self, span: Span, value: Expression, negated: bool | None, options: Expression) -> nodes.In:
        return nodes.In(value, options, bool(negated), span=span)

    def is_missing(self, span: Span, value: Expression, negated: bool | None) -> nodes.IsMissing:
        return nodes.IsMissing(value, bool(negated), span=span)

    def negated(self, span: Span) -> bool:
        return True

    def sum(self, span: Span, *parts: Any) -> nodes.Arithmetic:
        return nodes.Arithmetic(parts[::2], _signs(parts[1::2]), span=span)

    product = sum

    def negate(self, span: Span, _: Token, operand: Expression) -> nodes.Negate:
        return nodes.Negate(operand, span=span)

    def group(self, span: Span, inner: Expression) -> Expression:
        return inner

    def list_of(self, span: Span, *elements: Expression) -> nodes.ListOf:
        refuse_commas_in_numbers(elements, self.statement)
        return nodes.ListOf(elements, span=span)

    def absolute(self, span: Span, _: Token, operand: Expression) -> nodes.Abs:
        return nodes.Abs(operand, span=span)

    def split(self, span: Span, _: Token, text: Expression, separator: Text) -> nodes.Split:
        return nodes.Split(text, separator, span=span)

    def argument(self, span: Span, *parts: Expression | Token) -> tuple[Expression | None, bool]:
        return None if isinstance(parts[-1], Token) else parts[-1], len(parts) == 2

    def aggregate(
        self, span: Span, function: Token, argument: tuple[Expression | None, bool], where: Expression | None
    ) -> nodes.Aggregate:
        value, distinct = argument
        if function.type != "COUNT" and (value is None or distinct):
            message = f"only `count` takes `{'distinct' if distinct else '*'}`"
            raise error(span, message, f"`{function}` takes a value, as in `{function}({value or 'age'})`")
        return nodes.Aggregate(_keyword(function), value, where, distinct, span=span)


def _keyword(token: Token) -> Any:
    """The usual spelling, whichever was typed."""
    return token.type.lower()


def _signs(tokens: Sequence[Token]) -> tuple[Any, ...]:
    return tuple("contains" if each.type == "CONTAINS" else usual_sign(each.value) for each in tokens)


def _literal(node: Expression) -> Any:
    match node:
        case Number(value) | nodes.Date(value):
            return value
        case nodes.Negate(Number(value)):
            return value.copy_negate()
    return None
