<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
        "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
    <property name="charset" value="UTF-8"/>
    <module name="FileTabCharacter"/>
    <module name="NewlineAtEndOfFile"/>
    <module name="LineLength">
        <property name="max" value="120"/>
    </module>
    <module name="RegexpSingleline">
        <property name="format" value="\s+$"/>
        <property name="message" value="Trailing white space."/>
    </module>

    <module name="TreeWalker">
        <module name="AvoidStarImport"/>
        <module name="RedundantImport"/>
        <module name="UnusedImports"/>
        <module name="IllegalImport">
            <property name="illegalPkgs" value="lombok"/>
        </module>

        <module name="Indentation">
            <property name="lineWrappingIndentation" value="4"/>
        </module>
        <module name="NeedBraces"/>
        <module name="LeftCurly">
            <property name="tokens" value="CLASS_DEF, CTOR_DEF, ENUM_DEF, INTERFACE_DEF, LITERAL_CATCH, LITERAL_DO,
                    LITERAL_ELSE, LITERAL_FINALLY, LITERAL_FOR, LITERAL_IF, LITERAL_SWITCH, LITERAL_TRY,
                    LITERAL_WHILE, METHOD_DEF, STATIC_INIT"/>
        </module>
        <module name="RightCurly"/>
        <module name="OneStatementPerLine"/>
        <module name="MultipleVariableDeclarations"/>
        <module name="GenericWhitespace"/>
        <module name="ParenPad"/>
        <module name="WhitespaceAfter"/>
        <module name="WhitespaceAround">
            <property name="allowEmptyLambdas" value="true"/>
        </module>

        <module name="ModifierOrder"/>
        <module name="FinalClass"/>
        <module name="EmptyStatement"/>
        <module name="EqualsHashCode"/>
        <module name="StringLiteralEquality"/>
        <module name="UnusedLocalVariable"/>
        <module name="UpperEll"/>
        <module name="TodoComment">
            <property name="format" value="TODO|FIXME"/>
        </module>

        <module name="MissingJavadocType"/>
        <module name="MissingJavadocMethod">
            <property name="tokens" value="METHOD_DEF"/>
        </module>
    </module>
</module>
