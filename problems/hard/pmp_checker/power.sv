// Entries sit in latches, and the comparators see only real checks, and the low half of an address
// only when it matters. Every clock is gated. That costs rows of AND gates and a longer path.
module pmp_checker (
  input  logic       clk,
  input  logic       rst,
  input  logic [1:0] op,
  input  logic [1:0] index,
  input  logic [7:0] value,
  input  logic [7:0] address,
  input  logic       two_words,
  input  logic [1:0] access,
  input  logic       machine,
  output logic       out_valid,
  output logic [3:0] entry,
  output logic       allowed
);
  logic [7:0] written, word;
  logic [4:0] pins, first_below, last_below;
  logic [3:0] close, touched, granted, winner;
  logic [2:0] wants;
  logic       checking, pair, trusted;

  // A reset writes zeros to every entry at once.
  assign checking = op == 2'd1;
  assign written  = value & {8{op[1] && !rst}};
  assign wants    = {access == 2'd2, access[0], access == 2'd0} & {3{checking}};
  assign pair     = two_words && checking;
  assign trusted  = machine && checking;
  assign {pins[4], first_below[0], last_below[0]} = 3'b000;

  // The low half of the address matters only if the high half is that of some bound.
  logic [3:0] high;

  assign high = address[7:4] & {4{checking}};
  assign word = {high, address[3:0] & {4{checking && close != 4'd0}}};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic write_clk, check_clk, valid_clk;

  assign write_clk = clk || !(rst || op[1]);
  assign check_clk = clk || !checking;
  assign valid_clk = clk || !(rst || checking != out_valid);

  for (genvar i = 0; i < 4; i++) begin : g_entry
    logic [7:0] bound_l;
    logic [2:0] rights_l;
    logic [1:0] mode_l;
    logic       locked_q, pins_q, chosen, bound_open, less, same, aligned, ones, first, last;

    assign chosen     = op[1] && index == 2'(i) && !locked_q;
    assign bound_open = !write_clk && (rst || (chosen && op[0] && !pins[i+1]));
    assign pins[i]    = pins_q;
    assign close[i]   = high == bound_l[7:4];

    logic mode_clk;
    assign mode_clk = write_clk || !(rst || (chosen && !op[0]));

    always_latch if (bound_open) bound_l = written;
    always_latch if (!mode_clk) {mode_l, rights_l} = {written[4:2], &written[1:0], written[0]};
    always_ff @(posedge mode_clk) begin
      {locked_q, pins_q} <= {written[7], written[7] && written[4:3] == 2'd1};
    end

    // The comparisons leave out bit 0. `ones` marks the bits that mode 3 ignores.
    always @* begin
      {less, same, aligned, ones} = {3'b011, mode_l[0]};
      for (int b = 1; b < 8; b++) begin
        ones    = ones && bound_l[b-1];
        less    = (!word[b] && bound_l[b]) || ((!word[b] || bound_l[b]) && less);
        same    = same && (!word[b] || bound_l[b]);
        aligned = aligned && (ones || word[b] == bound_l[b]);
      end
    end

    assign first_below[i+1] = less || (same && bound_l[0] && (pair || !word[0]));
    assign last_below[i+1]  = less || (same && bound_l[0] && !pair && !word[0]);
    assign first            = !first_below[i] && first_below[i+1];
    assign last             = !last_below[i] && last_below[i+1];
    assign touched[i]       = mode_l[1]
        ? aligned && (mode_l[0] || pair || word[0] == bound_l[0])
        : mode_l[0] && (first || last);
    assign granted[i]       = (mode_l[1] ? mode_l[0] || !pair : first && last)
        && ((trusted && !locked_q) || |(wants & rights_l));
  end

  assign winner = touched & ~{|touched[2:0], |touched[1:0], touched[0], 1'b0};

  always_ff @(posedge valid_clk) out_valid <= !rst && checking;

  always_ff @(posedge check_clk) begin
    entry   <= winner;
    allowed <= (touched == 4'd0 && trusted) || |(winner & granted);
  end
endmodule
