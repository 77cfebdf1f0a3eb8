<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="pt">
  <siteinfo>
    <sitename>Amostra</sitename>
    <dbname>amostrawiki</dbname>
    <base>https://wiki.example.org/wiki/Início</base>
    <namespaces>
      <namespace key="0" />
      <namespace key="6">Ficheiro</namespace>
      <namespace key="14">Categoria</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Lisboa</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2026-03-02T10:00:00Z</timestamp>
      <text xml:space="preserve">{{Info/Município|nome=Lisboa}}
[[Ficheiro:Tejo.jpg|miniatura|Vista do [[Rio Tejo|rio]]]]
'''Lisboa''' é a capital de [[Portugal]] e fica junto à foz do [[Rio Tejo|Tejo]].&lt;ref&gt;Nota de exemplo.&lt;/ref&gt; É na cidade que se reúne a [[Assembleia da República]].

== História ==
[[Afonso Henriques]] tomou Lisboa em 1147. Séculos depois, [[Vasco da Gama]] saiu dali com destino à [[Índia]].

[[Categoria:Cidades]]</text>
    </revision>
  </page>
  <page>
    <title>Machado de Assis</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2026-03-02T10:05:00Z</timestamp>
      <text xml:space="preserve">'''Machado de Assis''' ({{dni|21|6|1839}} – {{morte|29|9|1908}}) nasceu no [[Rio de Janeiro]] e quase nunca saiu de lá. Com [[Joaquim Nabuco]] e outros amigos, fundou a [[Academia Brasileira de Letras]].

{| class="wikitable"
! Ano !! Romance
|-
| 1899 || Dom Casmurro
|}

Hoje, Machado de Assis é lido nas escolas de todo o [[Brasil]] e tem muitos leitores em [[Portugal]].</text>
    </revision>
  </page>
  <page>
    <title>Fernando Pessoa</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2026-03-02T10:10:00Z</timestamp>
      <text xml:space="preserve">'''Fernando Pessoa''' nasceu em [[Lisboa]] e estudou em [[Durban]], na [[África do Sul]]. De volta a [[Portugal]], ganhou a vida a traduzir cartas comerciais e tornou-se amigo de [[Mário de Sá-Carneiro]].</text>
    </revision>
  </page>
  <page>
    <title>Capital de Portugal</title>
    <ns>0</ns>
    <id>4</id>
    <redirect title="Lisboa" />
    <revision>
      <id>104</id>
      <timestamp>2026-03-02T10:15:00Z</timestamp>
      <text xml:space="preserve">#REDIRECIONAMENTO [[Lisboa]]</text>
    </revision>
  </page>
  <page>
    <title>Categoria:Cidades</title>
    <ns>14</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2026-03-02T10:20:00Z</timestamp>
      <text xml:space="preserve">As cidades desta amostra.</text>
    </revision>
  </page>
</mediawiki>
