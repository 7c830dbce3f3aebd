// Each bit of the counter gates the clock of the next, so a flop is seldom clocked unless it
// changes. Nor are the outputs. The chain of gates has half a cycle.
module watchdog_timer (
  input  logic clk,
  input  logic rst,
  input  logic kick,
  output logic early,
  output logic late
);
  // The counter holds the age inverted, so each bit's next value is the enable of the one above.
  logic [9:0] count_q, count_d, bit_clk, age;
  logic       kicked, last;

  assign age    = ~count_q;
  assign kicked = rst || kick;

  // Ages 992 to 999 are the last eight. At their end only bits 3 and 4 need help to wrap.
  assign last    = &age[9:5];
  assign count_d = age | {10{kicked}} | {5'd0, {2{last}}, 3'd0};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  assign bit_clk[0] = clk;
  for (genvar i = 0; i < 9; i++) assign bit_clk[i+1] = bit_clk[i] || !count_d[i];

  for (genvar i = 0; i < 10; i++) begin : g_bit
    always_ff @(posedge bit_clk[i]) count_q[i] <= count_d[i];
  end

  // Each report lasts while the age is 0, and tells how the round before ended.
  logic kicked_q, faulty_q, report;

  always_ff @(posedge bit_clk[9]) begin
    kicked_q <= kick;
    faulty_q <= !rst && (kick ? age[9:7] == 3'd0 && (!(&age[6:5]) || age[4:2] == 3'd0) : last);
  end

  assign report = faulty_q && age[8:3] == 6'd0 && !age[2] && !age[1] && !age[0];
  assign early  = report && kicked_q;
  assign late   = report && !kicked_q;
endmodule
