// Three digits of two bits count in Gray code. Each is clocked only when it steps or must be
// cleared, so nothing is clocked while the button agrees with the level. That takes three gates.
module debouncer (
  input  logic clk,
  input  logic rst,
  input  logic button,
  output logic level,
  output logic pressed
);
  logic [1:0] low_q, middle_q, top_q;
  logic       differs, forced, running, counting, low_full, top_full;
  logic       low_used, middle_used, top_used;

  assign differs  = button != level;
  assign forced   = rst || pressed;
  assign running  = differs && !rst;
  assign counting = differs && !forced;
  assign low_full = low_q == 2'b10;
  assign top_full = top_q == 2'b10;

  // Whether a digit, or one above it, needs clearing.
  assign top_used    = top_q != 2'd0;
  assign middle_used = top_used || middle_q != 2'd0;
  assign low_used    = middle_used || low_q != 2'd0;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic low_clk, middle_clk, top_clk;

  assign low_clk    = clk || !(forced || differs || low_used);
  assign middle_clk = low_clk || !(forced || (differs ? low_full : middle_used));
  assign top_clk    = middle_clk
                   || !(forced || (differs ? middle_q[1] && (!middle_q[0] || top_full) : top_used));

  always_ff @(posedge low_clk) low_q <= {low_q[0], !low_q[1]} & {2{running}};

  // The last round of the middle digit is a step short, which makes 60.
  always_ff @(posedge middle_clk) begin
    middle_q <= {middle_q[0] && !(middle_q[1] && top_full), !middle_q[1]} & {2{counting}};
  end

  always_ff @(posedge top_clk) begin
    top_q   <= {top_q[0], !top_q[1]} & {2{counting}};
    level   <= !rst && (top_full ? button : level);
    pressed <= !rst && top_full && button && !level;
  end
endmodule
