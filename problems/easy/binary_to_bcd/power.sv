// A table gives the digits of the upper byte through one line for each entry, so few nets move. The
// lower byte is converted and added. Latches hold the input between offers. The table is large.
module binary_to_bcd (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] binary,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [19:0] bcd
);
  localparam int Low = 8;  // bits that bypass the table
  localparam int Entries = 1 << 16 - Low, Columns = 16, Rows = Entries / Columns;

  // Adds 3 to a digit from 5 to 9. The codes above 9 never occur.
  function automatic logic [3:0] adjust(input logic [3:0] d);
    adjust[3] = d[3] | (d[2] & (d[1] | d[0]));
    adjust[2] = (d[3] & d[0]) | (d[2] & ~(d[1] | d[0]));
    adjust[1] = (d[3] & ~d[0]) | (d[1] & (~d[2] | d[0]));
    adjust[0] = d[0] ^ adjust[3];
  endfunction

  // {carry, digit} of p + q + carry.
  function automatic logic [4:0] add(input logic [3:0] p, q, input logic carry);
    logic [3:0] s;
    for (int i = 0; i < 4; i++) begin
      s[i]  = p[i] ^ q[i] ^ carry;
      carry = p[i] && q[i] || (p[i] ^ q[i]) && carry;
    end
    add[4] = carry || s[3] && (s[2] || s[1]);
    add[3] = s[1] ? carry : s[3] && !s[2];
    add[2] = s[2] && (s[1] || !s[3]) || carry && !s[1];
    add[1] = s[1] ^ add[4];
    add[0] = s[0];
  endfunction

  // The same for a q of 0.
  function automatic logic [4:0] increment(input logic [3:0] p, input logic carry);
    logic odd;
    odd       = carry && p[0];
    increment = {odd && p[3], p[3] && !odd || odd && &p[2:1], p[2] ^ (odd && p[1]),
                 p[1] ^ (odd && !p[3]), p[0] ^ carry};
  endfunction

  // A bit for each entry that has `digit` in the place that is worth `weight`.
  function automatic logic [Entries-1:0] having(input int digit, input int weight);
    for (int i = 0; i < Entries; i++) having[i] = (i << Low) / weight % 10 == digit;
  endfunction

  logic [15:1] bits_l;
  logic        open;
  assign open = !clk && in_valid;
  always_latch if (open) bits_l = binary[15:1];

  logic [Entries-1:0] entry;
  logic [Columns-1:0] column;
  logic [Rows-1:0]    row;
  assign column = Columns'(1) << bits_l[15:Low] % Columns;
  assign row    = Rows'(1) << bits_l[15:Low] / Columns;
  for (genvar i = 0; i < Rows; i++) assign entry[Columns*i+:Columns] = column & {Columns{row[i]}};

  logic [19:0] upper;
  for (genvar k = 0; k < 5; k++) begin : g_place
    logic [9:1] is;
    for (genvar d = 1; d < 10; d++) begin : g_digit
      localparam logic [Entries-1:0] Having = having(d, 10 ** k);
      assign is[d] = |(entry & Having);
    end
    assign upper[4*k+:4] = {|is[9:8], |is[7:4], |{is[7:6], is[3:2]}, |(is & 9'h155)};
  end

  logic [11:0] lower;
  always @* begin
    lower = 12'd0;
    for (int i = Low - 1; i > 0; i--) begin
      lower[0] = bits_l[i];
      for (int k = 0; k < 2; k++) begin
        if (1 << Low - i > 5 * 10 ** k) lower[4*k+:4] = adjust(lower[4*k+:4]);
      end
      lower = lower << 1;
    end
  end

  logic [4:0] units, tens, both, hundreds, thousands, top;
  assign units     = add(upper[3:0], lower[3:0], 1'b0);
  assign tens      = add(upper[7:4], lower[7:4], units[4]);
  assign both      = add(upper[11:8], lower[11:8], 1'b0);  // the carry comes too late for this
  assign hundreds  = increment(both[3:0], tens[4]);
  assign thousands = increment(upper[15:12], both[4] || hundreds[4]);
  assign top       = increment(upper[19:16], thousands[4]);

  assign bcd = {1'b0, top[2:0], thousands[3:0], hundreds[3:0], tens[3:0], units[3:1], binary[0]};

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
