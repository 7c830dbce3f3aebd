// All entries sit in latches, which is safe because no check shares a cycle with a write. One
// rippling comparator for each bound serves both words and both entries beside it.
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
  // These bits of a bound are stored inverted, to suit the gates around them.
  localparam logic [7:0] INVERTED = 8'haa;

  logic [7:0] written;
  logic [4:0] pins, first_below, last_below;
  logic [3:0] locks, touched, granted, winner;
  logic [2:0] wants;
  logic       refused_l;

  // A reset writes zeros to every entry at once.
  assign written = value & {8{!rst}};
  assign wants   = {access == 2'd2, access[0], access == 2'd0};
  assign {pins[4], first_below[0], last_below[0]} = 3'b000;

  // The locks are read while the entries are closed, and the answer is held while one is open.
  always_latch if (clk) refused_l = locks[index] || (op[0] && pins[{1'b0, index} + 3'd1]);

  for (genvar i = 0; i < 4; i++) begin : g_entry
    logic [7:0] stored_l, bound;
    logic [2:0] rights_l;
    logic [1:0] mode_l;
    logic       locked_l, chosen, bound_open, mode_open, less, aligned, ones, first, last;

    assign chosen     = op[1] && !refused_l && index == 2'(i);
    assign bound_open = !clk && (rst || (chosen && op[0]));
    assign mode_open  = !clk && (rst || (chosen && !op[0]));

    always_latch if (bound_open) stored_l = written ^ INVERTED;
    assign bound = stored_l ^ INVERTED;
    always_latch if (mode_open) begin
      {locked_l, mode_l} = {written[7], written[4:3]};
      rights_l           = {value[2], &value[1:0], value[0]};
    end

    assign locks[i] = locked_l;
    assign pins[i]  = locked_l && mode_l == 2'd1;

    // The comparisons leave out bit 0. `ones` marks the bits that mode 3 ignores. Elsewhere
    // `aligned` means equal, and where it doesn't, this entry hides the one above.
    always @* begin
      {less, aligned, ones} = {2'b01, &mode_l};
      for (int b = 1; b < 8; b++) begin
        ones    = ones && bound[b-1];
        less    = (!address[b] && (bound[b] || less)) || (bound[b] && less);
        aligned = aligned && (ones || address[b] == bound[b]);
      end
    end

    assign first_below[i+1] = less || (aligned && bound[0] && (two_words || !address[0]));
    assign last_below[i+1]  = less || (aligned && bound[0] && !two_words && !address[0]);
    assign first            = !first_below[i] && first_below[i+1];
    assign last             = !last_below[i] && last_below[i+1];
    assign touched[i]       = mode_l[1]
        ? aligned && (mode_l[0] || two_words || address[0] == bound[0])
        : mode_l[0] && (first || last);
    assign granted[i]       = (mode_l[1] ? mode_l[0] || !two_words : first && last)
        && ((machine && !locked_l) || |(wants & rights_l));
  end

  assign winner = touched & ~{|touched[2:0], |touched[1:0], touched[0], 1'b0};

  always_ff @(posedge clk) begin
    out_valid <= !rst && op == 2'd1;
    entry     <= winner;
    allowed   <= (touched == 4'd0 && machine) || |(winner & granted);
  end
endmodule
