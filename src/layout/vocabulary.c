/*
 * vocabulary.c
 *		The words that people use for names, units, totals and footers.
 *
 * A word is only ever one piece of evidence beside a line's shape, so no list need be complete.
 */
#include "postgres.h"

#include "layout/vocabulary.h"
#include "values/text.h"

#define MAX_WORD 32

/* Shorter words have no plural: "ms" is not two of "m". */
#define MIN_SINGULAR 3

/* Each word has a space on either side.  Only ASCII letters are folded to lower case. */
typedef struct WordList
{
	const char *words;
	const char *companions; /* these may stand beside them, and show nothing alone */
	bool has_plurals;
} WordList;

static const WordList lists[] = {
	[WORDS_OF_DATES] =
		{" jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june"
		 " july august september october november december "},
	[WORDS_OF_CLOCKS] =
		{" t z am pm utc gmt cet cest est edt pst pdt st nd rd th mon tue wed thu fri sat sun "},
	[WORDS_OF_NAMES] =
		{" id uuid guid name surname forename firstname lastname nickname username filename code key"
		 " title label type category subcategory description desc text comment value date timestamp"
		 " email phone address url city country county region state province district continent"
		 " location language locale currency amount price quantity qty number author company"
		 " organization organisation product item question answer definition translation column col"
		 " field variable parameter attribute abbreviation abbr acronym symbol ticker gender sex"
		 " department status sku iso iata icao isbn gene species genus sample unit response"
		 " nom prénom ville pays libellé nombre apellido ciudad país código descripción nome"
		 " cognome città cidade descrição naam voornaam plaats omschrijving namn navn nazwa imię"
		 " vorname nachname ort stadt land datum bezeichnung beschreibung kategorie nummer"
		 " имя Имя название Название город Город код Код 名称 姓名 名前 氏名 住所 地址 ",
		 " a b of the no nr first last full short long given middle home main primary job old new"
		 " native order payment transaction web start end zip postal post area geographic open ended user file customer account parent ",
		 true},
	[WORDS_OF_THINGS] =
		{" kind class group note time year month mail street link website town capital place site"
		 " count artist director publisher owner manager customer client supplier vendor employee"
		 " brand model user account source target from to parent word term meaning property team"
		 " office role position purpose subject topic tag message path file version family color"
		 " colour film movie book album song wavelength wavenumber frequency voltage depth distance"
		 " action activity agency airline airport area article asset borough channel condition contact course"
		 " day destination division event feature format genre grade industry institution"
		 " job level make manufacturer market municipality nationality occupation origin party"
		 " payee period person platform player priority profession provider rating reason reference"
		 " result school sector segment size store style subdivision system"
		 " task treatment university winner zone ",
		 NULL, true},
	[WORDS_OF_UNITS] =
		{" unit m mm cm km ft s ms sec second min minute mn h hr hour dy mo yr hz g mg ug µg kg t l ml k c"
		 " f deg degc degf degree pa hpa kpa mbar bar v mv volt a ma w kw kwh mw mwh j n mol mmol umol ppm ppb"
		 " psu pcs usd eur gbp pct percent yyyy hh utc int integer float double string ",
		 NULL, true},
	[WORDS_OF_TOTALS] =
		{" total aggregated totale totali totaux totaal totalt subtotal sum summe summen zwischensumme endsumme"
		 " citywide countywide statewide"
		 " gesamt gesamtsumme gesamtbetrag gesamtergebnis insgesamt suma somme summa razem celkem"
		 " toplam összesen yhteensä итого Итого всего Всего 合计 合計 总计 総計 합계 الإجمالي المجموع ",
		 " grand sub net overall general général geral generale of all ", true},
	[WORDS_OF_AVERAGES] = {" average avg mean durchschnitt mittelwert moyenne promedio ",
						   " overall weighted ", true},
	[WORDS_OF_SUMMARIES] = {" median min minimum max maximum std stdev sd rsd all overall ",
							" final dev ", true},
	[WORDS_OF_BALANCES] =
		{" balance saldo kontostand anfangssaldo endsaldo schlusssaldo eindsaldo solde ",
		 " opening closing beginning ending final available current new as of at on carried forward"
		 " alter neuer am au nouveau ",
		 true},
	[WORDS_OF_FOOTERS] =
		{" source note footnote legend key end eof trailer trl footer row record count generated"
		 " exported created printed copyright page checksum disclaimer quelle fuente ",
		 " of file report data the number no total ", true},
	[WORDS_OF_COUNTS] = {" row record ", " s affected selected returned fetched exported count ",
						 true}};

/* Moves *at past the next word, and gives it with spaces around.  Returns its length. */
static int
next_word(const char **at, const char *end, char *word)
{
	int len = 0;

	while (*at < end && !is_word_byte(**at))
		(*at)++;
	for (; *at < end && is_word_byte(**at); (*at)++)
	{
		if (len > 0 && is_ascii_upper(**at) && is_ascii_lower((*at)[-1]))
			break;
		if (len < MAX_WORD - 3)
			word[++len] = (char) pg_ascii_tolower((unsigned char) **at);
	}
	word[0] = word[len + 1] = ' ';
	word[len + 2] = '\0';
	return len;
}

static bool
is_listed(const WordList *list, const char *word, int len)
{
	char singular[MAX_WORD];

	if (strstr(list->words, word) != NULL)
		return true;
	if (!list->has_plurals || len <= MIN_SINGULAR || word[len] != 's')
		return false;
	strlcpy(singular, word, len + 2);
	singular[len] = ' ';
	return strstr(list->words, singular) != NULL;
}

int
vocabulary_count(Vocabulary vocabulary, const char *text, int len, int *others)
{
	const WordList *list = &lists[vocabulary];
	const char *end = text + len;
	char word[MAX_WORD];
	int listed = 0;
	int word_len;

	*others = 0;
	while ((word_len = next_word(&text, end, word)) > 0)
	{
		if (is_listed(list, word, word_len))
			listed++;
		else
			*others += list->companions == NULL || strstr(list->companions, word) == NULL;
	}
	return listed;
}

WordShare
vocabulary_share(Vocabulary vocabulary, const char *text, int len)
{
	int others;

	if (vocabulary_count(vocabulary, text, len, &others) == 0)
		return SHARE_NONE;
	return others > 0 ? SHARE_SOME : SHARE_ALL;
}
