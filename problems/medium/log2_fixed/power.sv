// No registers. The fraction is the mantissa's top four bits plus 0, 1 or 2, which one comparison
// with a table settles. The input is held at zero between offers, for a gate on each bit.
module log2_fixed (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [11:0] number,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [7:0]  logarithm
);
  logic [11:0] by4, by2, normal;
  logic [6:0]  limit;
  logic [3:0]  sixteenth;
  logic        high, middle, low, pair, past, plus_one, carry;

  // Where a shift can only bring ones over zeros, an OR is enough.
  logic [11:0] held;

  assign held   = number & {12{in_valid}};
  assign high   = |held[11:8];
  assign middle = !high && |held[7:4];
  assign low    = !high && !middle;
  assign by4    = {held[11:8], held[7:0] & {8{high}}} | {held[7:0] & {8{middle}}, 4'd0}
                | {held[3:0] & {4{low}}, 8'd0};

  assign pair       = |by4[11:10];
  assign by2[11:10] = by4[11:10] | (by4[9:8] & {2{!pair}});
  assign by2[9:2]   = (by4[9:2] & {8{pair}}) | (by4[7:0] & {8{!pair}});
  assign by2[1:0]   = by4[1:0] & {2{pair}};

  assign normal[10:1] = (by2[10:1] | {10{!by2[11]}}) & (by2[9:0] | {10{by2[11]}});
  assign normal[0]    = by2[0] && by2[11];
  assign sixteenth    = normal[10:7];

  // Where in each sixteenth the fraction steps up. The fourth has a second step, at 4.
  always @* begin
    case (sixteenth)
      4'd0:    limit = 7'd91;
      4'd1:    limit = 7'd58;
      4'd2:    limit = 7'd29;
      4'd3:    limit = 7'd112;
      4'd4:    limit = 7'd96;
      4'd5:    limit = 7'd86;
      4'd6:    limit = 7'd81;
      4'd7:    limit = 7'd81;
      4'd8:    limit = 7'd87;
      4'd9:    limit = 7'd99;
      4'd10:   limit = 7'd117;
      4'd11:   limit = 7'd0;
      4'd12:   limit = 7'd13;
      4'd13:   limit = 7'd45;
      4'd14:   limit = 7'd83;
      default: limit = 7'd0;
    endcase
  end

  always @* begin
    past = 1'b1;
    for (int i = 0; i < 7; i++) begin
      past = (normal[i] && !limit[i]) || (past && (normal[i] || !limit[i]));
    end
  end

  assign plus_one = sixteenth == 4'd3 ? |normal[6:2] : sixteenth > 4'd3 && sixteenth < 4'd11;
  assign carry    = past ? sixteenth[0] || plus_one : sixteenth[0] && plus_one;

  assign logarithm[7:4] = {high, middle, pair, by2[11]};
  assign logarithm[3:0] = sixteenth ^ {carry && &sixteenth[2:1], carry && sixteenth[1], carry,
                                       past ^ plus_one} | {4{&sixteenth}};

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
