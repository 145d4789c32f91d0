"""Common French, Spanish and English first names, as keys spell them. Those that both sexes often bear are left out."""

_MEN = """
    aaron abdel abel adam adolfo adrian adrien agustin ahmed aitor alain alan albert alberto alejandro alexander
    alexandre alfonso alfred alfredo ali alvaro andre andres andrew anthony antoine anton antonio armand armando
    arnaud arthur arturo aurelien axel baptiste barry bastien ben benjamin benoit bernard bernardo bertrand bill bob
    boris borja brandon brian brice bruce bruno carl carlos cedric cesar charles christian christophe christopher
    clement colin craig cristian cyril damien daniel david denis dennis derek didier diego domingo donald douglas
    edouard eduardo edward emile emilio emmanuel enrique enzo eric ernest ernesto esteban ethan etienne eugene eugenio
    fabien fabrice federico felipe felix fernand fernando florent florian francis francisco franck francois frank fred
    frederic frederick gabriel gael gaetan gary gaston geoffrey george georges gerald gerard gerardo german gilbert
    gilles gonzalo gordon graham gregorio gregory guillaume guillermo gustave gustavo guy harold harry hassan hector
    henri henry herve howard hubert hugh hugo hugues ian ibrahim ignacio iker iñaki iñigo isaac ismael ivan jack jacob
    jacques jaime james jason javier jean jeff jeffrey jeremie jeremy jerome jesus jim joaquin joe joel john jonathan
    jordi jorge jose josep joseph joshua juan jules julian julien julio justin karim keith kenneth kevin larry laurent
    lawrence leo leon leonard liam lionel loic lorenzo louis luc lucas lucien ludovic luis luke mamadou manuel marc
    marcel marcelo marco marcos mariano mario mark martin mateo mathieu matias matt matthew matthieu maurice mauricio
    maxime mehdi michael michel mickael miguel mike mohamed mohammed muhammad nathan neil nicholas nick nicolas nigel
    noah oliver olivier omar oscar pablo paco pascal patrice patrick paul pedro peter philip philippe pierre quentin
    rachid rafael ralph ramon raphael raul raymond regis remi remy renaud rene ricardo richard robert roberto rodrigo
    roger roland romain ronald roy ruben russell ryan salvador samuel santiago scott sean sebastian sebastien serge
    sergio simon stanley stephane stephen steve steven stuart sylvain theo thibault thibaut thierry thomas tim timothy
    tom tomas tony tristan valentin vicente victor vincent vladimir walter wayne william xavier yann yannick youssef
    yves
"""
_WOMEN = """
    abigail adele adriana agathe agnes aicha alba alejandra alexandra alice alicia aline alison amanda amelia amelie
    amina amparo amy ana anais angela angeles angelique anita ann anna anne annick annie antonia arlette audrey
    aurelie aurora aurore barbara beatrice beatriz begoña belen bernadette betty blanca brigitte carla carmen carol
    carole carolina caroline catalina catherine cecile cecilia celia celine chantal charlotte chloe christelle
    christiane christina christine claire clara claudia claudine clemence colette concepcion consuelo corinne cristina
    cynthia daniela daniele danielle deborah delphine denise diana diane dolores donna dorothy edith elena eleanor
    elisa elisabeth elise elizabeth ellen elodie eloise elsa elvira emilia emilie emily emma emmanuelle esperanza
    estelle esther eugenia eva eve evelyne fabienne fanny fatima fernanda fiona florence frances francisca francoise
    frederique gabriela gabrielle gaelle genevieve geraldine gisele gloria grace hannah heather helen helena helene
    hillary ines ingrid inmaculada irene iris isabel isabella isabelle jacqueline jane janet jeanne jeannine jennifer
    jessica joanna joelle josefa josephine josiane juana judith julia julie juliette justine karen karine kate
    katherine kathleen laetitia laura laure lauren lea leila leticia lidia linda lisa lola lorena louise lourdes lucia
    lucie lucy luisa lydia madeleine maelle magali maite manon manuela margaret margarita margot marguerite maria
    mariana marianne marie marina marine marion marta martha martina martine mary maryse mathilde megan melanie
    melissa mercedes michele michelle mireille monica monique montserrat muriel myriam nadia nadine nancy natalia
    natalie nathalie nicole nieves noelia noemie nuria oceane odile olga olivia paloma pamela pascale patricia paula
    pauline pilar rachel raquel rebecca rocio rosa rose ruth sabine sally samantha samira sandra sandrine sara sarah
    segolene severine sharon silvia simone sofia solange sonia sophia sophie soraya stephanie susan susana suzanne
    sylvia sylvie teresa theresa therese valentina valeria valerie vanessa veronica veronique victoria virginia
    virginie viviane wendy yolanda yvette yvonne zoe
"""
MENS_NAMES, WOMENS_NAMES = frozenset(_MEN.split()), frozenset(_WOMEN.split())
