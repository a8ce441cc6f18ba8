<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout belongs to the formatter (mvn spotless:apply), so no rule here is about white space. -->
<module name="Checker">
  <module name="TreeWalker">
    <module name="SuppressWarningsHolder"/>

    <!-- Likely mistakes -->
    <module name="CovariantEquals"/>
    <module name="EmptyCatchBlock">
      <property name="exceptionVariableName" value="expected|ignored"/>
    </module>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="NeedBraces"/>
    <module name="NoFinalizer"/>
    <module name="StringLiteralEquality"/>

    <!-- Clutter -->
    <module name="AvoidStarImport"/>
    <module name="IllegalImport"/>
    <module name="ModifierOrder"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="OneTopLevelClass"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="TodoComment">
      <property name="format" value="\b(TODO|FIXME)\b"/>
    </module>
    <module name="UpperEll"/>

    <!-- Names -->
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="PackageName"/>
    <module name="ParameterName"/>
    <module name="TypeName"/>
  </module>
  <module name="SuppressWarningsFilter"/>
</module>
